#pragma once

#include <string_view>

namespace warpwise {

// The text of a file in resources/, compiled into the program. Throws if there is none.
std::string_view resource(std::string_view name);

}  // namespace warpwise
