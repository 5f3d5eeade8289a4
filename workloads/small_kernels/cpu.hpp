#pragma once

#include "workloads/small_kernels/plates.hpp"

namespace workloads::small_kernels {

/// One step of rows [first, last) of a plate in host memory.
void relax_rows(const Plates& plate, int first, int last);

}  // namespace workloads::small_kernels
