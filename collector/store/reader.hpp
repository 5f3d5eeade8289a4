#pragma once

#include <filesystem>

#include "collector/store/trace.hpp"

namespace warpwise {

// Loads one run. Every id, label and time in the result has been checked, so analyses can follow
// them freely; a file that fails a check is refused with the place of the fault.
Trace read_trace(const std::filesystem::path& path, std::size_t run_index = 0);

}  // namespace warpwise
