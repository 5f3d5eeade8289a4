// The fixes that `warpwise try` can apply to a program from outside.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "collector/store/kinds.hpp"

namespace warpwise {

// Values are stored, so new ones go at the end.
enum class BinaryFix : std::uint8_t { streams, pinned, pool, graphs, skip_sync };

template <>
struct Labels<BinaryFix> {
  static constexpr std::string_view type = "fix";
  static constexpr std::array texts{"streams", "pinned", "pool", "graphs", "skip-sync"};
};

inline constexpr std::array all_fixes{BinaryFix::streams, BinaryFix::pinned, BinaryFix::pool,
                                      BinaryFix::graphs, BinaryFix::skip_sync};

using FixSet = std::set<BinaryFix>;

// Such as "streams+pinned".
inline std::string name_of(const FixSet& fixes, const char* joint = "+") {
  std::string name;
  for (const BinaryFix fix : fixes) name.append(name.empty() ? "" : joint).append(label(fix));
  return name;
}

}  // namespace warpwise
