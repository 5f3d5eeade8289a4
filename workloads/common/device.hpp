#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <memory>
#include <type_traits>

namespace workloads {

int device_attribute(cudaDeviceAttr attribute);
int multiprocessors();

/// Owns a CUDA handle, which `destroy` releases.
template <typename Handle, cudaError_t (*destroy)(Handle)>
struct Destroy {
  void operator()(Handle handle) const { destroy(handle); }
};
template <typename Handle, cudaError_t (*destroy)(Handle)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<Handle, destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;

/// A stream that never waits for the legacy default stream.
Stream make_stream();

/// The GPU time of the fastest of a few runs of `enqueue`, which works in the default stream.
double best_gpu_seconds(const std::function<void()>& enqueue);

}  // namespace workloads
