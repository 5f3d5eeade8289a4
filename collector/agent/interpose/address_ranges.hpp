#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <string_view>

namespace warpwise::agent {

struct AddressRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  std::size_t bytes() const { return end - begin; }
  bool holds(AddressRange part) const { return begin <= part.begin && part.end <= end; }
  bool overlaps(AddressRange other) const { return begin < other.end && other.begin < end; }
};

inline constexpr AddressRange all_addresses{0, UINTPTR_MAX};

// A value for each of some ranges that do not overlap.
template <class Value>
class AddressRanges {
 public:
  struct Entry : AddressRange {
    Value value;
  };

  bool empty() const { return by_end_.empty(); }

  // Replaces those that it overlaps.
  void add(AddressRange range, Value value) {
    auto old = by_end_.upper_bound(range.begin);
    while (old != by_end_.end() && old->second.overlaps(range)) old = by_end_.erase(old);
    if (range.bytes() > 0) by_end_.emplace(range.end, Entry{range, value});
  }

  void remove(std::uintptr_t address) {
    if (const Entry* entry = find(address)) by_end_.erase(by_end_.find(entry->end));
  }

  Entry* find(std::uintptr_t address) {
    const auto above = by_end_.upper_bound(address);
    return above != by_end_.end() && above->second.begin <= address ? &above->second : nullptr;
  }

  // Takes every aligned word of the bytes for a possible pointer.
  template <class Visit>
  void for_each_named_in(std::string_view bytes, Visit visit) {
    if (empty()) return;
    const AddressRange all{by_end_.begin()->second.begin, by_end_.rbegin()->first};
    for (std::uintptr_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
      std::memcpy(&word, bytes.data(), sizeof word);
      if (word < all.begin || word >= all.end) continue;
      if (Entry* entry = find(word)) visit(*entry);
    }
  }

 private:
  std::map<std::uintptr_t, Entry> by_end_;
};

}  // namespace warpwise::agent
