#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace warpwise {

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// Looks up a string_view without copying it.
template <class Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

}  // namespace warpwise
