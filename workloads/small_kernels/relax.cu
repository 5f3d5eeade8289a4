#include "workloads/common/launch.cuh"
#include "workloads/small_kernels/relax.hpp"

namespace workloads::small_kernels {
namespace {

/// Each row of the grid's blocks takes a plate.
__global__ void relax_plates(Plates plates) {
  const Plates plate = plates.plate(static_cast<int>(blockIdx.y));
  for (int cell = grid_thread(); cell < plate.cells_each(); cell += grid_threads())
    plate.relax(cell);
}

}  // namespace

void launch_relax(const Plates& plates, Spread spread, cudaStream_t stream) {
  const bool one_block = spread == Spread::block_a_plate;
  const int block_size = one_block ? 1024 : 256;
  const dim3 grid(one_block ? 1 : blocks_for(plates.cells_each(), block_size),
                  static_cast<unsigned>(plates.count));
  relax_plates<<<grid, static_cast<unsigned>(block_size), 0, stream>>>(plates);
  check_launch("relax_plates");
}

}  // namespace workloads::small_kernels
