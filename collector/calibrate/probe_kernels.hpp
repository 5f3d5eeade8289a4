#pragma once

#include <cuda_runtime_api.h>

namespace warpwise {

void launch_empty(cudaStream_t stream);

// Keeps one thread of the GPU busy for that long.
void launch_busy(cudaStream_t stream, long long nanoseconds);

}  // namespace warpwise
