#pragma once

#include <iosfwd>
#include <span>

#include "collector/binary/cubin.hpp"

namespace warpwise {

// Adds to the kernels the local accesses in what `nvdisasm -c -gi` has printed of their cubin.
void read_local_accesses(std::istream& listing, std::span<CubinKernel> kernels);

}  // namespace warpwise
