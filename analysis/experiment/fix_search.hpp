// Which fixes from outside to try on a program, and in which combinations.
#pragma once

#include <map>
#include <optional>

#include "analysis/model/scope.hpp"
#include "collector/store/binary_fix.hpp"

namespace warpwise {

// Of each fix, why the trace gives no hope for it; empty for one that is promising.
std::map<BinaryFix, std::string> objections_to_fixes(const Scope& scope);

// Combinations that may beat `all`, given each one's speed-up in a first run. Nothing stands for
// wrong results.
std::vector<FixSet> narrower_combinations(const FixSet& all,
                                          const std::map<FixSet, std::optional<double>>& speedups);

}  // namespace warpwise
