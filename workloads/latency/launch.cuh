#pragma once

#include "workloads/common/launch.cuh"
#include "workloads/latency/polynomial.hpp"
#include "workloads/latency/rungs.hpp"

namespace workloads::latency {

/// A grid-stride loop. Its trip count is known on entry, so it unrolls with no test between the
/// iterations, and only aliasing stands in the way of overlapping them.
template <typename Visit>
__device__ void for_own_values(int count, Visit visit) {
  const int rounds = divide_up(count - grid_thread(), grid_threads());
#pragma unroll 8
  for (int round = 0; round < rounds; ++round) visit(grid_thread() + round * grid_threads());
}

enum class Grid { block_a_multiprocessor, full };

template <typename Kernel>
void measure(Kernel kernel, const char* name, Grid grid, const Problem& problem, Trial& trial) {
  constexpr int block_size = 128;
  const auto blocks = static_cast<unsigned>(grid == Grid::full ? resident_blocks(kernel, block_size)
                                                               : multiprocessors());
  trial.measure([&](int count) {
    kernel<<<blocks, block_size>>>(problem.coefficients, problem.in, problem.out, count);
    check_launch(name);
  });
}

}  // namespace workloads::latency
