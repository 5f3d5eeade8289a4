#include <algorithm>

#include "workloads/common/buffers.hpp"
#include "workloads/common/launch.cuh"
#include "workloads/latency/probes.hpp"

namespace workloads::latency {
namespace {

constexpr int block_size = 128;
constexpr int timed_loads = 4096;

/// A cache line of its own, so that no load brings in the target of another.
struct alignas(128) Link {
  unsigned long long next;
};

__global__ void link_ring(Link* links, int count) {
  // A leap of many lines leaves the DRAM page too. Being prime, it still visits every link.
  constexpr int leap = 1031;
  if (const int i = grid_thread(); i < count) {
    links[i].next = reinterpret_cast<unsigned long long>(&links[(i + leap) % count]);
  }
}

__device__ const Link* follow(const Link* link, int loads) {
#pragma unroll 16
  for (int load = 0; load < loads; ++load)
    link = reinterpret_cast<const Link*>(__ldca(&link->next));
  return link;
}

struct Chase {
  long long cycles;
  const Link* end;  ///< Stored so that the loads are not optimised away.
};

__global__ void chase(const Link* link, int warm_up_loads, Chase* result) {
  link = follow(link, warm_up_loads);
  const long long start = clock64();
  result->end = follow(link, timed_loads);
  result->cycles = clock64() - start;
}

/// Reads the whole of `values` for the sake of the traffic.
template <int loads>
__global__ void read_values(const float* values, int count, float* sums) {
  const int stride = grid_threads();
  float sum = 0;
#pragma unroll 1
  for (int first = grid_thread(); first < count; first += loads * stride) {
    float loaded[loads];
    UNROLL
    for (int k = 0; k < loads; ++k) loaded[k] = values[min(first + k * stride, count - 1)];
    UNROLL
    for (const float value : loaded) sum += value;
  }
  sums[grid_thread()] = sum;
}

}  // namespace

double measure_load_latency(std::size_t footprint) {
  const DeviceArray<Link> links(footprint / sizeof(Link));
  const int count = static_cast<int>(links.size());
  link_ring<<<blocks_for(count, block_size), block_size>>>(links.data(), count);
  check_launch("link_ring");

  // A ring that fits in a cache is walked once to bring it there. One that does not is pushed out
  // altogether, by writing as much again elsewhere.
  const bool fits = footprint <= to_size(device_attribute(cudaDevAttrL2CacheSize));
  if (!fits) DeviceArray<char>(footprint).clear();
  const DeviceArray<Chase> result(1);
  chase<<<1, 1>>>(links.data(), fits ? count : 0, result.data());
  check_launch("chase");
  return static_cast<double>(result.download().front().cycles) / timed_loads;
}

double measure_read_bandwidth(const float* values, int count, int warps, int loads) {
  const auto kernel = loads == 1 ? read_values<1> : loads == 4 ? read_values<4> : read_values<16>;
  const int threads = multiprocessors() * warps * warp_size;
  const int block = std::min(warps * warp_size, block_size);
  const DeviceArray<float> sums(to_size(threads));
  const double seconds = best_gpu_seconds([&] {
    kernel<<<blocks_for(threads, block), static_cast<unsigned>(block)>>>(values, count,
                                                                         sums.data());
    check_launch("read_values");
  });
  return static_cast<double>(to_size(count) * sizeof(float)) / seconds;
}

}  // namespace workloads::latency
