// From linker symbols to names that a person can read.
#pragma once

#include <string>
#include <string_view>

namespace warpwise {

// The C++ library's demangler refuses longer ones, as those of CUTLASS and Thrust often are.
inline constexpr std::size_t longest_whole_symbol = 1024;

// A symbol that is not mangled comes back as it is. Of one that is longer than `longest`, or that
// cannot be read, only the outermost names come, and a checksum for the rest: "f<A<#1a2b3c4d>>".
std::string demangle(std::string_view symbol, std::size_t longest = longest_whole_symbol);

// Without namespaces and parameters. Template arguments stay, since they tell kernels apart.
std::string kernel_name(std::string_view signature);

// Without template arguments and parameters: "Solver::step".
std::string function_name(std::string_view signature);

// "at::_ops::add_Tensor::call" is aten::add; a backward step is known by its node. Empty for any
// other function.
std::string aten_operator(std::string_view function);

}  // namespace warpwise
