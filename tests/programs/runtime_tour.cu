// Uses once each feature of the runtime that the recorder captures. Kernels are named for the
// stream or graph in which they run. Tests find lines by the "site:" comments.
#include <nvtx3/nvToolsExtCudaRt.h>

#include <thread>
#include <vector>

__global__ void in_default(int*) {}
__global__ void in_blocking(int*) {}
__global__ void in_per_thread(int*) {}
__global__ void in_captured_graph(int*) {}
__global__ void on_managed(int* value) {
  ++*value;
}

namespace {

template <int size>
__global__ void in_non_blocking(int* out) {
  __shared__ int staged[size];
  staged[threadIdx.x] = static_cast<int>(blockIdx.x);
  __syncthreads();
  out[threadIdx.x] = staged[size - 1 - threadIdx.x];
}

template <int size>
__global__ void with_array(int* data) {
  int copy[size];
  for (int i = 0; i < size; ++i) copy[i] = data[i];
  data[0] = copy[data[1]];
}

}  // namespace

int main() {
  constexpr std::size_t bytes = 1 << 16;
  int* device = nullptr;
  int* pinned = nullptr;
  int* managed = nullptr;
  std::vector<char> pageable(bytes);
  cudaMalloc(&device, bytes);
  cudaHostAlloc(&pinned, bytes, 0);
  cudaMemset(device, 0, bytes);
  cudaMemcpy(device, pageable.data(), bytes, cudaMemcpyHostToDevice);  // site: copy
  with_array<1000><<<1, 1>>>(device);                                  // site: template launch
  in_default<<<1, 1>>>(device);                                        // site: launch
  in_default<<<1, 4096>>>(device);
  cudaGetLastError();
  cudaDeviceSynchronize();
  cudaStreamSynchronize(nullptr);

  cudaStream_t blocking = nullptr;
  cudaStream_t non_blocking = nullptr;
  cudaEvent_t event = nullptr;
  cudaStreamCreate(&blocking);
  cudaStreamCreateWithPriority(&non_blocking, cudaStreamNonBlocking, -1);
  nvtxNameCudaStreamA(non_blocking, "urgent");
  cudaEventCreate(&event);
  in_blocking<<<1, 1, 0, blocking>>>(device);
  cudaEventRecord(event, blocking);
  cudaStreamWaitEvent(non_blocking, event);
  in_non_blocking<64><<<dim3(2, 3, 4), 64, 128, non_blocking>>>(device + 2000);
  cudaMemcpyAsync(pinned, device, 256, cudaMemcpyDeviceToHost, non_blocking);
  cudaStreamSynchronize(non_blocking);
  std::thread([&] {
    in_per_thread<<<1, 1, 0, cudaStreamPerThread>>>(device);
    cudaStreamSynchronize(cudaStreamPerThread);
  }).join();

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 10; ++i) in_captured_graph<<<1, 1, 0, blocking>>>(device);
  cudaStreamEndCapture(blocking, &graph);
  void* arguments[] = {&device};
  const cudaKernelNodeParams added{
      reinterpret_cast<void*>(with_array<500>), 1, 1, 0, arguments, nullptr};
  cudaGraphNode_t node = nullptr;
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &added);
  cudaGraphInstantiate(&executable, graph);
  for (int i = 0; i < 50; ++i) cudaGraphLaunch(executable, blocking);

  cudaMallocManaged(&managed, sizeof(int));
  *managed = 1;
  on_managed<<<1, 1>>>(managed);
  cudaDeviceSynchronize();
  const bool right = *managed == 2;
  cudaFree(managed);
  cudaFree(device);
  return right && cudaGetLastError() == cudaSuccess ? 0 : 1;
}
