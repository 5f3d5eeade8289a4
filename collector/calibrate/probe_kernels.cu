#include "collector/calibrate/probe_kernels.hpp"

namespace warpwise {
namespace {

// With as many arguments as a usual kernel.
__global__ void empty(char*, char*, int) {}

__device__ long long now() {
  long long time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void busy(long long nanoseconds) {
  for (const long long start = now(); now() - start < nanoseconds;) {
  }
}

}  // namespace

void launch_empty(cudaStream_t stream) {
  empty<<<1, 32, 0, stream>>>(nullptr, nullptr, 0);
}

void launch_busy(cudaStream_t stream, long long nanoseconds) {
  busy<<<1, 1, 0, stream>>>(nanoseconds);
}

}  // namespace warpwise
