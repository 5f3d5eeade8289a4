#pragma once

#include <filesystem>

#include "collector/store/trace.hpp"

namespace warpwise {

// Reads a Warpwise trace, an Nsight Systems export or report, or a Kineto trace, whatever its name.
// What it returns has passed the same checks as a stored trace. Throws with the cause.
Trace open_trace(const std::filesystem::path& path);

}  // namespace warpwise
