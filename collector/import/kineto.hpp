#pragma once

#include <filesystem>
#include <string>

#include "collector/store/trace.hpp"

namespace warpwise {

// A trace of torch.profiler, as JSON or gzipped JSON. Throws with the cause, but not the path.
Trace import_kineto(const std::filesystem::path& path, const std::string& name);

}  // namespace warpwise
