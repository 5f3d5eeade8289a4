#include "workloads/common/device.hpp"

#include <algorithm>
#include <limits>

#include "workloads/common/errors.hpp"

namespace workloads {
namespace {

using Event = Owned<cudaEvent_t, cudaEventDestroy>;

Event make_event() {
  cudaEvent_t event = nullptr;
  CUDA_CHECK(cudaEventCreate(&event));
  return Event(event);
}

}  // namespace

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

int multiprocessors() {
  return device_attribute(cudaDevAttrMultiProcessorCount);
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return Stream(stream);
}

double best_gpu_seconds(const std::function<void()>& enqueue) {
  constexpr int runs = 5;
  const Event start = make_event();
  const Event stop = make_event();
  float best_ms = std::numeric_limits<float>::max();
  for (int run = 0; run < runs; ++run) {
    enqueue();  // Keeps the GPU busy while the timed work is queued, which hides the launch.
    CUDA_CHECK(cudaEventRecord(start.get()));
    enqueue();
    CUDA_CHECK(cudaEventRecord(stop.get()));
    CUDA_CHECK(cudaEventSynchronize(stop.get()));
    float ms = 0;
    CUDA_CHECK(cudaEventElapsedTime(&ms, start.get(), stop.get()));
    best_ms = std::min(best_ms, ms);
  }
  return best_ms * 1e-3;
}

}  // namespace workloads
