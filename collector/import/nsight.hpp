#pragma once

#include <filesystem>
#include <string>

#include "collector/store/trace.hpp"

namespace warpwise {

// An SQLite export of Nsight Systems. Throws with the cause, but not the path.
Trace import_nsight(const std::filesystem::path& path, const std::string& name);

}  // namespace warpwise
