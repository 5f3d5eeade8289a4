// The posted form: a thread a pencil, with the temporaries declared private. Arrays indexed in a
// loop cannot live in registers, so they go to local memory, which is device memory. The driver
// reserves that for every thread the GPU could hold, and refuses a launch past 512 KiB a thread.

#include "workloads/common/launch.cuh"
#include "workloads/flux/pencil.hpp"
#include "workloads/flux/rungs.hpp"

namespace workloads::flux {
namespace {

template <int max_length>
__global__ void sweep_private(Sweep sweep) {
  double arrays[Temporaries::doubles_for(max_length)];
  const int pencil = grid_thread();
  if (pencil < sweep.pencils) sweep_pencil(sweep, pencil, {arrays, max_length + stencil});
}

/// Private arrays are sized at compile time; this stands for rebuilding with a larger bound.
auto kernel_for(int length) {
  if (length <= 50) return sweep_private<50>;
  if (length <= 150) return sweep_private<150>;
  if (length <= 300) return sweep_private<300>;
  require(length <= 1000, "the private arrays are compiled for pencils of up to 1000 cells");
  return sweep_private<1000>;
}

}  // namespace

void run_private(Problem& problem, Trial& trial) {
  trial.measure([&](int steps) {
    problem.mesh.advance(steps, [](const Sweep& sweep) {
      kernel_for(sweep.length)<<<blocks_for(sweep.pencils, pencil_block_size), pencil_block_size>>>(
          sweep);
      check_launch("sweep_private");
    });
  });
}

}  // namespace workloads::flux
