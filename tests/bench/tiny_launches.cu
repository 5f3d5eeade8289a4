// Launches an empty kernel again and again, and prints the nanoseconds that each took.
#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void tiny(int* counter) {
  ++*counter;
}

int main(int, char** argv) {
  const int launches = std::atoi(argv[1]);
  int* counter = nullptr;
  cudaMalloc(&counter, sizeof(int));
  tiny<<<1, 1>>>(counter);
  cudaDeviceSynchronize();

  const auto start = std::chrono::steady_clock::now();
  for (int i = 1; i < launches; ++i) tiny<<<1, 1>>>(counter);
  const cudaError_t status = cudaDeviceSynchronize();
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("launch_ns %.1f\n", elapsed.count() / (launches - 1));
  return status == cudaSuccess ? 0 : 1;
}
