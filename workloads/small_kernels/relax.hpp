#pragma once

#include "workloads/small_kernels/plates.hpp"

namespace workloads::small_kernels {

/// How many blocks share a plate.
enum class Spread { thread_a_cell, block_a_plate };

/// Launches one kernel that takes all of `plates` through a whole step, from `field` to `next`.
void launch_relax(const Plates& plates, Spread spread, cudaStream_t stream = nullptr);

}  // namespace workloads::small_kernels
