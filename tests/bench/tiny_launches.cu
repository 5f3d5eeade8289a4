// Launches an empty kernel again and again, and prints the nanoseconds that each took, and
// the most memory that the process has held by each tenth of the run.
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void tiny(int* counter) {
  ++*counter;
}

long peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

int main(int, char** argv) {
  const int launches = std::atoi(argv[1]);
  int* counter = nullptr;
  cudaMalloc(&counter, sizeof(int));
  tiny<<<1, 1>>>(counter);
  cudaDeviceSynchronize();

  const auto start = std::chrono::steady_clock::now();
  for (long tenth = 1, done = 1; tenth <= 10; ++tenth) {
    for (; done < launches * tenth / 10; ++done) tiny<<<1, 1>>>(counter);
    std::printf("%ld MB, ", peak_megabytes());
  }
  const cudaError_t status = cudaDeviceSynchronize();
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("launch_ns %.1f\n", elapsed.count() / (launches - 1));
  return status == cudaSuccess ? 0 : 1;
}
