#pragma once

#include <string>
#include <variant>
#include <vector>

#include "analysis/rules/advice_text.hpp"
#include "analysis/rules/finding.hpp"
#include "analysis/rules/share.hpp"

namespace warpwise {

// Findings, or the reason why there are none.
using Verdict = std::variant<std::vector<Finding>, std::string>;

// Each is defined in the file of its name, and listed in rules.cpp.
Verdict find_launch_failure(const Scope& scope, AdviceText& text);
Verdict find_launch_overhead(const Scope& scope, AdviceText& text);
Verdict find_default_stream(const Scope& scope, AdviceText& text);
Verdict find_private_arrays(const Scope& scope, AdviceText& text);

}  // namespace warpwise
