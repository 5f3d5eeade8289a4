#pragma once

#include <array>
#include <cstring>
#include <string>
#include <string_view>

#include "collector/spool/format.hpp"

namespace warpwise::spool {

template <class Record>
void encode(std::string& bytes, const Record& record, std::string_view tail = {}) {
  static_assert(std::is_trivially_copyable_v<Record>);
  tail = tail.substr(0, longest_tail);
  const Header header{type_of<Record>(),
                      static_cast<std::uint32_t>(sizeof(Record) + tail.size()) & 0xffffffU};
  std::array<char, sizeof(Header) + sizeof(Record)> fixed;
  std::memcpy(fixed.data(), &header, sizeof(Header));
  std::memcpy(fixed.data() + sizeof(Header), &record, sizeof(Record));
  // Room comes first: running out of memory must not leave half a record.
  const std::size_t needed = bytes.size() + fixed.size() + tail.size();
  if (needed > bytes.capacity()) bytes.reserve(needed);
  bytes.append(fixed.data(), fixed.size()).append(tail);
}

}  // namespace warpwise::spool
