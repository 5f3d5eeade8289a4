#pragma once

#include <cuda_runtime.h>

#include <cstddef>

/// Marks arithmetic that the kernels and the CPU reference share.
#define HOST_DEVICE __host__ __device__ inline

/// Unrolls the next loop on the GPU, where an array stays in registers only if every index into it
/// is a constant.
#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif

namespace workloads {

inline constexpr int warp_size = 32;

HOST_DEVICE constexpr int divide_up(int count, int divisor) {
  return (count + divisor - 1) / divisor;
}

/// Sizes are `int` wherever kernels index with them; allocations want `size_t`.
HOST_DEVICE constexpr std::size_t to_size(int count) {
  return static_cast<std::size_t>(count);
}

}  // namespace workloads
