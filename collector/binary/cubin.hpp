#pragma once

#include <cstdint>
#include <map>
#include <string_view>

namespace warpwise {

// What a kernel's machine code needs beyond registers and shared memory.
struct KernelNeeds {
  std::uint32_t stack_bytes = 0;
  bool uses_heap = false;
  bool calls_functions = false;  // Ones that were not inlined, and so may recurse.
};

// By symbol, for the kernels that need any of it. A damaged cubin gives what could be read.
std::map<std::string_view, KernelNeeds> kernel_needs(std::string_view cubin);

}  // namespace warpwise
