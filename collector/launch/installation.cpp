#include "collector/launch/installation.hpp"

#include <fmt/core.h>

namespace warpwise {
namespace fs = std::filesystem;

std::string_view version() {
  return WARPWISE_VERSION;
}

fs::path this_program() {
  return fs::read_symlink("/proc/self/exe");
}

fs::path agent_library() {
  fs::path path = this_program().parent_path().parent_path() / "lib/warpwise/libwarpwise-agent.so";
  if (!fs::exists(path)) {
    throw std::runtime_error(fmt::format(
        "{} is missing, so this Warpwise can only read traces; build it where the CUDA toolkit and "
        "CUPTI are installed",
        path.string()));
  }
  return path;
}

}  // namespace warpwise
