// A block a pencil: its threads run each stage together, and the temporaries stay in shared memory.
// At 648 bytes a cell a long pencil does not fit, so the block takes it a tile at a time.

#include "workloads/common/launch.cuh"
#include "workloads/flux/pencil.hpp"
#include "workloads/flux/rungs.hpp"

namespace workloads::flux {
namespace {

constexpr int block_size = 64;
constexpr int tile_length = block_size - stencil;  // With its halo, a cell a thread.

struct WholeBlock {
  template <typename Body>
  __device__ void operator()(int count, Body body) const {
    if (block_thread() < count) body(block_thread());
    __syncthreads();
  }
};

__global__ void sweep_shared(Sweep sweep) {
  __shared__ double arrays[Temporaries::doubles_for(tile_length)];
  for (int begin = 0; begin < sweep.length; begin += tile_length) {
    sweep_in_stages(sweep, static_cast<int>(blockIdx.x), begin,
                    min(tile_length, sweep.length - begin), {arrays, block_size}, WholeBlock{});
  }
}

}  // namespace

void run_shared(Problem& problem, Trial& trial) {
  trial.measure([&](int steps) {
    problem.mesh.advance(steps, [](const Sweep& sweep) {
      sweep_shared<<<static_cast<unsigned>(sweep.pencils), block_size>>>(sweep);
      check_launch("sweep_shared");
    });
  });
}

}  // namespace workloads::flux
