// A plate this small fits in one multiprocessor. There a barrier costs tens of cycles rather than
// a microsecond, and device memory is touched only before the first step and after the last.

#include "workloads/small_kernels/groups.cuh"
#include "workloads/small_kernels/rungs.hpp"
#include "workloads/small_kernels/tiles.cuh"

namespace workloads::small_kernels {
namespace {

using Tiles = Tiling<8, 4>;
constexpr int max_block_size = 256;  // Leaves each thread the registers for such a tile.

__global__ void __launch_bounds__(max_block_size) relax_in_block(Plates plates, int steps) {
  extern __shared__ Tiles::Mailbox block_mailboxes[];
  Tiles::relax(plates.plate(static_cast<int>(blockIdx.x)), steps,
               cooperative_groups::this_thread_block(), block_mailboxes[threadIdx.x],
               [](int tile) { return &block_mailboxes[tile]; });
}

}  // namespace

void run_resident(Problem& problem, Trial& trial) {
  const Plates& plates = problem.plates;
  const auto block_size = static_cast<unsigned>(Tiles::tiles(plates));
  require(block_size <= max_block_size, "a plate of this size does not fit in one block");
  const std::size_t shared_bytes = block_size * sizeof(Tiles::Mailbox);
  allow_shared_memory(relax_in_block, shared_bytes);

  trial.measure([&](int steps) {
    relax_in_block<<<static_cast<unsigned>(plates.count), block_size, shared_bytes>>>(plates,
                                                                                      steps);
    check_launch("relax_in_block");
  });
}

}  // namespace workloads::small_kernels
