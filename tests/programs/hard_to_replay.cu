// Kernels that `--deep` must not change, and must not hang on. Usage: hard-to-replay CASE
// Each prints what its kernels counted.
#include <cooperative_groups.h>

#include <atomic>
#include <cstdio>
#include <string_view>
#include <thread>

namespace {

__device__ int together = 0;  // Loaded only with the first launch.

__device__ void linger() {
  for (const long long start = clock64(); clock64() - start < 2'000'000;) {
  }
}

__global__ void count_once(int* device, int* pinned, int* managed) {
  linger();
  if (blockIdx.x + threadIdx.x == 0) ++*device, ++*pinned, ++*managed;
}

// With `only_first`, it has nothing to do when it is run again.
__global__ void count_on_heap(int* device, bool only_first) {
  if (only_first && *device > 0) return;
  auto* const one = static_cast<volatile int*>(malloc(sizeof(int)));
  *one = 1;
  linger();
  atomicAdd(device, *one);
  free(const_cast<int*>(one));
}

__global__ void wait_for_flag(volatile int* flag) {
  while (*flag == 0) linger();
}

__global__ void count_together(int* device) {
  linger();
  if (blockIdx.x + threadIdx.x == 0) ++together;
  cooperative_groups::this_grid().sync();
  atomicAdd(device, together);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view chosen = argc > 1 ? argv[1] : "";
  int* device = nullptr;
  int* pinned = nullptr;
  int* managed = nullptr;
  cudaMalloc(&device, 2 * sizeof(int));
  cudaMallocHost(&pinned, 2 * sizeof(int));
  cudaMallocManaged(&managed, 2 * sizeof(int));
  cudaMemset(device, 0, 2 * sizeof(int));
  pinned[0] = pinned[1] = managed[0] = managed[1] = 0;
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const auto count = [&](cudaStream_t in, int at = 0) {
    for (int i = 0; i < 3; ++i)
      count_once<<<4, 64, 0, in>>>(device + at, pinned + at, managed + at);
  };

  if (chosen == "graph") {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    count(stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphLaunch(executable, stream);
  } else if (chosen == "threads") {
    const std::jthread other([&] { count(cudaStreamPerThread, 1); });
    count(stream);
  } else if (chosen == "cooperative" || chosen == "two") {
    if (chosen == "two") count(nullptr);
    void* arguments[] = {&device};
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(count_together), 4, 64, arguments);
  } else if (chosen.starts_with("heap")) {
    count_on_heap<<<1, 32>>>(device, chosen == "heap-once");
  } else if (chosen == "waiting") {
    wait_for_flag<<<1, 1, 0, stream>>>(pinned + 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::atomic_ref(pinned[1]).store(1);
    count(stream);
  } else {
    count(stream);
  }
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  int counted[2] = {};
  cudaMemcpy(counted, device, sizeof counted, cudaMemcpyDeviceToHost);
  std::printf("%d %d %d\n", counted[0] + counted[1], pinned[0] + pinned[1],
              managed[0] + managed[1]);
}
