#pragma once

#include <cstring>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "collector/spool/format.hpp"

namespace warpwise::spool {

struct DamagedSpool : std::runtime_error {
  DamagedSpool() : std::runtime_error("its records are damaged") {}
};

// A tail need not be aligned, so its values are copied.
template <class Value>
std::vector<Value> values_in(std::string_view bytes) {
  std::vector<Value> values(bytes.size() / sizeof(Value));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Value));
  return values;
}

template <class Record, class Visitor>
void decode_one(std::string_view body, Visitor& visit) {
  if (body.size() < sizeof(Record)) throw DamagedSpool();
  Record record;
  std::memcpy(&record, body.data(), sizeof(Record));
  if constexpr (std::is_invocable_v<Visitor&, Record, std::string_view>) {
    visit(record, body.substr(sizeof(Record)));
  } else if constexpr (std::is_invocable_v<Visitor&, Record>) {
    visit(record);
  }
}

// Calls visit(record) or visit(record, tail) for each whole record that the visitor takes, and
// returns the bytes used.
template <class Visitor>
std::size_t decode(std::string_view bytes, Visitor& visit) {
  std::size_t used = 0;
  while (bytes.size() - used >= sizeof(Header)) {
    Header header{};
    std::memcpy(&header, bytes.data() + used, sizeof(Header));
    const std::string_view body = bytes.substr(used + sizeof(Header), header.size);
    if (body.size() < header.size) break;
    const bool known = [&]<std::size_t... type>(std::index_sequence<type...>) {
      return ((header.type == type &&
               (decode_one<std::tuple_element_t<type, Records>>(body, visit), true)) ||
              ...);
    }
    (std::make_index_sequence<std::tuple_size_v<Records>>());
    if (!known) throw DamagedSpool();
    used += sizeof(Header) + body.size();
  }
  return used;
}

}  // namespace warpwise::spool
