#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "collector/rerun/plan.hpp"

namespace warpwise {

// The first place where `actual` leaves `expected`, in words; nothing if they agree. In text,
// numbers are compared by value and any run of spaces equals any other.
std::optional<std::string> first_difference(std::string_view expected, std::string_view actual,
                                            Encoding encoding, const DeclaredResults& rules);

// Whether the rules leave anything of it to compare.
bool has_content(std::string_view bytes, Encoding encoding, const DeclaredResults& rules);

}  // namespace warpwise
