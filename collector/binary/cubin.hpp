// A damaged cubin gives what could be read.
#pragma once

#include <map>
#include <set>
#include <string_view>

#include "collector/store/compiled_kernel.hpp"

namespace warpwise {

bool is_cubin(std::string_view bytes);

// Of the one that these bytes begin with.
std::size_t cubin_size(std::string_view bytes);

// By symbol, for the kernels that need anything.
std::map<std::string_view, KernelNeeds> kernel_needs(std::string_view cubin);

struct CubinKernel {
  CompiledKernel kernel;  // Without its readable names and its local accesses.
  std::size_t symbol_index = 0;
  std::set<std::uint32_t> spills;  // Offsets of instructions.
};

std::vector<CubinKernel> kernels_in(std::string_view cubin);

}  // namespace warpwise
