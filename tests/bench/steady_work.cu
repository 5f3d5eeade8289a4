// Runs as many sweeps over a large array as its argument says, with launches and a sync for each
// like any solver, so that 5% more sweeps are 5% more work.
#include <cstdio>
#include <cstdlib>

__global__ void sweep(float* values) {
  float& value = values[blockIdx.x * blockDim.x + threadIdx.x];
  value = 0.5F * value + 1;
}

int main(int, char** argv) {
  constexpr unsigned count = 1 << 25;
  float* values = nullptr;
  cudaMalloc(&values, count * sizeof(float));
  cudaMemset(values, 0, count * sizeof(float));
  for (int left = std::atoi(argv[1]); left > 0; --left) {
    sweep<<<count / 256, 256>>>(values);
    cudaDeviceSynchronize();
  }
  float first = 0;
  const cudaError_t status = cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
  std::printf("%g\n", first);
  return status == cudaSuccess ? 0 : 1;
}
