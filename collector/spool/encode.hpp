#pragma once

#include <array>
#include <cstring>
#include <string_view>

#include "collector/spool/format.hpp"

namespace warpwise::spool {

// For a tail or a text that holds an array.
std::string_view bytes_of(const auto& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof *values.data()};
}

// Sink needs append(string_view).
template <class Sink, class Record>
void encode(Sink& sink, const Record& record, std::string_view tail = {}) {
  static_assert(std::is_trivially_copyable_v<Record>);
  tail = tail.substr(0, longest_tail);
  const Header header{type_of<Record>(),
                      static_cast<std::uint32_t>(sizeof(Record) + tail.size()) & 0xffffffU};
  std::array<char, sizeof(Header) + sizeof(Record)> fixed;
  std::memcpy(fixed.data(), &header, sizeof(Header));
  std::memcpy(fixed.data() + sizeof(Header), &record, sizeof(Record));
  sink.append(std::string_view(fixed.data(), fixed.size()));
  if (!tail.empty()) sink.append(tail);
}

}  // namespace warpwise::spool
