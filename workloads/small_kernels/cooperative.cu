// The loop over steps moves into the kernel, and a barrier across the grid replaces the end of a
// launch. The barrier and the field both go through the L2 cache, so a step costs about as much as
// a node of a graph.

#include <algorithm>

#include "workloads/common/launch.cuh"
#include "workloads/small_kernels/groups.cuh"
#include "workloads/small_kernels/rungs.hpp"

namespace workloads::small_kernels {
namespace {

constexpr int block_size = 512;

__global__ void relax_with_grid_barrier(Plates plates, int steps) {
  const int cells_each = plates.cells_each();
  for (int step = 0; step < steps; ++step) {
    for (int cell = grid_thread(); cell < plates.count * cells_each; cell += grid_threads()) {
      plates.plate(cell / cells_each).relax(cell % cells_each);
    }
    plates.swap();
    cooperative_groups::this_grid().sync();
  }
}

}  // namespace

void run_cooperative(Problem& problem, Trial& trial) {
  require(device_attribute(cudaDevAttrCooperativeLaunch) != 0,
          "this GPU has no cooperative launch");
  Plates& plates = problem.plates;
  // Blocks that wait for each other must all be on the GPU at once.
  const auto blocks =
      static_cast<unsigned>(std::min(divide_up(plates.count * plates.cells_each(), block_size),
                                     resident_blocks(relax_with_grid_barrier, block_size)));
  const auto* kernel = reinterpret_cast<const void*>(relax_with_grid_barrier);
  trial.measure([&](int steps) {
    void* arguments[] = {&plates, &steps};
    CUDA_CHECK(cudaLaunchCooperativeKernel(kernel, blocks, block_size, arguments));
    if (steps % 2 == 1) plates.swap();
  });
}

}  // namespace workloads::small_kernels
