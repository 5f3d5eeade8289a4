// Computes 1,024 numbers from its second argument, and gets them to the host as its first says.
#include <cstdlib>
#include <string_view>
#include <vector>

constexpr int side = 32;
constexpr std::size_t bytes = side * side * sizeof(int);

__device__ int fixed_place[side * side];

__global__ void compute(int* out, int seed) {
  const int i = static_cast<int>(blockIdx.x * side + threadIdx.x);
  fixed_place[i] = out[i] = seed + i * i;
}

int main(int, char** argv) {
  const std::string_view how = argv[1];
  const int seed = std::atoi(argv[2]);
  std::vector<int> host(2 * side * side);
  int* device = nullptr;
  int* pinned = nullptr;
  cudaStream_t stream = nullptr;
  how == "managed" ? cudaMallocManaged(&device, bytes) : cudaMalloc(&device, bytes);
  cudaMallocHost(&pinned, bytes);
  cudaStreamCreate(&stream);
  if (how == "graph") cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  compute<<<side, side, 0, stream>>>(how == "zero-copy" ? pinned : device, seed);

  if (how == "plain") {
    cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost);
  } else if (how == "inferred") {
    cudaMemcpy(host.data(), device, bytes, cudaMemcpyDefault);
  } else if (how == "symbol") {
    cudaMemcpyFromSymbol(host.data(), fixed_place, bytes);
  } else if (how == "pitched") {
    const std::size_t row = side * sizeof(int);
    cudaMemcpy2D(host.data(), 2 * row, device, row, row, side, cudaMemcpyDeviceToHost);
  } else if (how == "async" || how == "graph") {
    cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, stream);
  }
  if (how == "graph") {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphLaunch(executable, stream);
  }
  const bool failed = cudaGetLastError() != cudaSuccess;
  cudaDeviceSynchronize();
  compute<<<1, 1, 0, stream>>>(device, seed);
  cudaDeviceReset();  // With work in flight, and handles that the layer must then forget.
  return failed ? 1 : 0;
}
