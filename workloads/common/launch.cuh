#pragma once

#include "workloads/common/device.hpp"
#include "workloads/common/errors.hpp"
#include "workloads/common/portable.hpp"

namespace workloads {

/// The blocks that give each of `items` a thread.
inline unsigned blocks_for(int items, int block_size) {
  return static_cast<unsigned>(divide_up(items, block_size));
}

inline constexpr unsigned whole_warp = 0xffffffff;

__device__ inline int lane() {
  return static_cast<int>(threadIdx.x % warp_size);
}
__device__ inline int block_thread() {
  return static_cast<int>(threadIdx.x);
}
__device__ inline int block_threads() {
  return static_cast<int>(blockDim.x);
}
__device__ inline int grid_thread() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}
__device__ inline int grid_threads() {
  return static_cast<int>(gridDim.x * blockDim.x);
}

/// The blocks of `kernel` that the whole GPU holds at once.
template <typename Kernel>
int resident_blocks(Kernel kernel, int block_size) {
  int per_multiprocessor = 0;
  CUDA_CHECK(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, kernel, block_size, 0));
  return per_multiprocessor * multiprocessors();
}

/// Lets `kernel` use `bytes` of dynamic shared memory, which past 48 KiB must be asked for.
template <typename Kernel>
void allow_shared_memory(Kernel kernel, std::size_t bytes) {
  const int limit = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  require(bytes <= static_cast<std::size_t>(limit), "this size does not fit in shared memory");
  CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  static_cast<int>(bytes)));
}

}  // namespace workloads
