#pragma once

#include <string_view>

#include "collector/store/trace.hpp"

namespace warpwise {

// What the program is written in, as the advice texts name it: cuda, openacc, pytorch, cupy,
// python.
std::string_view language_of(const Trace& trace);

}  // namespace warpwise
