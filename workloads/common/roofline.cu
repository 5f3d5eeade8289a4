#include <algorithm>

#include "workloads/common/buffers.hpp"
#include "workloads/common/launch.cuh"
#include "workloads/common/roofline.hpp"

namespace workloads {
namespace {

constexpr int block_size = 256;
constexpr int chains = 8;  // Independent ones, to cover the pipeline's latency.
constexpr int chain_length = 8192;

__global__ void copy_words(const double2* from, double2* to) {
  to[grid_thread()] = from[grid_thread()];
}

__global__ void multiply_add(double factor, double* sums) {
  double values[chains];
  for (int chain = 0; chain < chains; ++chain) values[chain] = block_thread() + chain;
#pragma unroll 32
  for (int link = 0; link < chain_length; ++link) {
    for (double& value : values) value = fma(value, factor, 1.0);
  }
  double sum = 0;
  for (const double value : values) sum += value;
  sums[grid_thread()] = sum;
}

}  // namespace

double measure_bandwidth() {
  constexpr int words = 1 << 25;  // 512 MiB each way, far more than any L2 cache.
  DeviceArray<double2> from(words);
  const DeviceArray<double2> to(words);
  from.clear();
  const double kernel = best_gpu_seconds([&] {
    copy_words<<<words / block_size, block_size>>>(from.data(), to.data());
    check_launch("copy_words");
  });
  const double library = best_gpu_seconds([&] {
    CUDA_CHECK(cudaMemcpyAsync(to.data(), from.data(), from.bytes(), cudaMemcpyDeviceToDevice));
  });
  return 2 * static_cast<double>(from.bytes()) / std::min(kernel, library);
}

double measure_fp64_rate() {
  const int threads = resident_blocks(multiply_add, block_size) * block_size;
  const DeviceArray<double> sums(to_size(threads));
  const double seconds = best_gpu_seconds([&] {
    multiply_add<<<blocks_for(threads, block_size), block_size>>>(0.5, sums.data());
    check_launch("multiply_add");
  });
  return 2.0 * threads * chains * chain_length / seconds;
}

}  // namespace workloads
