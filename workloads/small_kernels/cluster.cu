// A cluster of blocks shares a plate and reads rims from each other's shared memory. That holds a
// larger plate than one block does, at the price of a slower barrier.

#include "workloads/small_kernels/groups.cuh"
#include "workloads/small_kernels/rungs.hpp"
#include "workloads/small_kernels/tiles.cuh"

namespace workloads::small_kernels {
namespace {

using Tiles = Tiling<4, 2>;
constexpr unsigned cluster_size = 8;  // The largest that is portable.
constexpr int max_block_size = 512;

__global__ void __launch_bounds__(max_block_size)
    relax_in_cluster([[maybe_unused]] Plates plates, [[maybe_unused]] int steps) {
#if __CUDA_ARCH__ >= 900
  extern __shared__ Tiles::Mailbox cluster_mailboxes[];
  const auto cluster = cooperative_groups::this_cluster();
  Tiles::relax(plates.plate(static_cast<int>(blockIdx.y)), steps, cluster,
               cluster_mailboxes[threadIdx.x], [&](int tile) {
                 return cluster.map_shared_rank(&cluster_mailboxes[tile % block_threads()],
                                                tile / block_threads());
               });
  cluster.sync();  // A block's shared memory must outlive its neighbours' last reads.
#endif
}

}  // namespace

void run_cluster(Problem& problem, Trial& trial) {
  cudaFuncAttributes kernel{};
  CUDA_CHECK(cudaFuncGetAttributes(&kernel, relax_in_cluster));
  require(device_attribute(cudaDevAttrClusterLaunch) != 0 && kernel.ptxVersion >= 90,
          "clusters need compute capability 9.0, in the GPU and in the build");

  const Plates& plates = problem.plates;
  const unsigned block_size = static_cast<unsigned>(Tiles::tiles(plates)) / cluster_size;
  require(block_size <= max_block_size, "a plate of this size does not fit in one cluster");

  cudaLaunchAttribute shape{};
  shape.id = cudaLaunchAttributeClusterDimension;
  shape.val.clusterDim = {cluster_size, 1, 1};
  const cudaLaunchConfig_t launch{.gridDim = {cluster_size, static_cast<unsigned>(plates.count)},
                                  .blockDim = block_size,
                                  .dynamicSmemBytes = block_size * sizeof(Tiles::Mailbox),
                                  .stream = nullptr,
                                  .attrs = &shape,
                                  .numAttrs = 1};
  allow_shared_memory(relax_in_cluster, launch.dynamicSmemBytes);

  trial.measure(
      [&](int steps) { CUDA_CHECK(cudaLaunchKernelEx(&launch, relax_in_cluster, plates, steps)); });
}

}  // namespace workloads::small_kernels
