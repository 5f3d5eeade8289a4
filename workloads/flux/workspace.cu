// One allocation holds every pencil's temporaries, interleaved so that a warp's accesses coalesce.
// This ends the crashes at any size that fits in memory. It saves no traffic: local memory is laid
// out the same way.

#include <algorithm>

#include "workloads/common/buffers.hpp"
#include "workloads/common/launch.cuh"
#include "workloads/flux/pencil.hpp"
#include "workloads/flux/rungs.hpp"

namespace workloads::flux {
namespace {

/// Each warp has a slice of the workspace, in which the lane is the fastest index.
__global__ void __launch_bounds__(pencil_block_size, 8)
    sweep_workspace(Sweep sweep, double* __restrict__ workspace) {
  const int pencil = grid_thread();
  if (pencil >= sweep.pencils) return;
  double* slice = workspace + to_size(pencil - lane()) * Temporaries::doubles_for(sweep.length);
  sweep_pencil(sweep, pencil, {slice + lane(), warp_size, Temporaries::rows * warp_size});
}

std::size_t workspace_doubles(const Mesh& mesh) {
  std::size_t doubles = 0;
  for (int axis = 0; axis < axes; ++axis) {
    const Sweep sweep = mesh.sweep(axis);
    doubles = std::max(doubles,
                       to_size(sweep.pencils + warp_size) * Temporaries::doubles_for(sweep.length));
  }
  return doubles;
}

}  // namespace

void run_workspace(Problem& problem, Trial& trial) {
  const DeviceArray<double> workspace(workspace_doubles(problem.mesh));
  trial.measure([&](int steps) {
    problem.mesh.advance(steps, [&](const Sweep& sweep) {
      sweep_workspace<<<blocks_for(sweep.pencils, pencil_block_size), pencil_block_size>>>(
          sweep, workspace.data());
      check_launch("sweep_workspace");
    });
  });
}

}  // namespace workloads::flux
