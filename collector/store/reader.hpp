#pragma once

#include <filesystem>

#include "collector/store/experiment_rows.hpp"

namespace warpwise {

// Throws if the file cannot be read at all.
bool is_warpwise_file(const std::filesystem::path& path);

// Loads one run. Every id, label and time in the result has been checked, so analyses can follow
// them freely; a file that fails a check is refused with the place of the fault.
Trace read_trace(const std::filesystem::path& path, std::uint32_t run = 1);

// Only its description.
Run read_run(const std::filesystem::path& path, std::uint32_t run);

// Checked likewise. A plain trace has none.
Experiments read_experiments(const std::filesystem::path& path);

}  // namespace warpwise
