// From linker symbols to names that a person can read.
#pragma once

#include <string>
#include <string_view>

namespace warpwise {

// A symbol that is not mangled comes back as it is.
std::string demangle(std::string_view symbol);

// Without namespaces and parameters. Template arguments stay, since they tell kernels apart.
std::string kernel_name(std::string_view signature);

// Without template arguments and parameters: "Solver::step".
std::string function_name(std::string_view signature);

}  // namespace warpwise
