#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collector/store/trace.hpp"

namespace warpwise {

// The names of a file's runs, in order.
std::vector<std::string> read_run_names(const std::filesystem::path& path);

// Loads one run. Every id, label and time in the result has been checked, so analyses can follow
// them freely; a file that fails a check is refused with the place of the fault.
Trace read_trace(const std::filesystem::path& path, std::size_t run_index = 0);

}  // namespace warpwise
