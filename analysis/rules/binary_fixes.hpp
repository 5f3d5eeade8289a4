// How the fixes that `try` applies from outside belong to the rules. Their sentences stand in the
// table `fix` of the rule's text.
#pragma once

#include <string>

#include "collector/store/binary_fix.hpp"

namespace warpwise {

// The rule whose remedy it imitates.
std::string_view rule_of(BinaryFix fix);

std::string description_of(BinaryFix fix);

}  // namespace warpwise
