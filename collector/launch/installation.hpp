// Where the parts of Warpwise are, found from the running program so that it can be moved.
#pragma once

#include <filesystem>
#include <string_view>

namespace warpwise {

std::string_view version();

std::filesystem::path this_program();

// Throws if this build has none.
std::filesystem::path agent_library();

}  // namespace warpwise
