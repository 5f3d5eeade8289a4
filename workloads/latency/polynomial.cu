#include "workloads/common/launch.cuh"
#include "workloads/latency/polynomial.hpp"

namespace workloads::latency {
namespace {

constexpr int block_size = 256;

__global__ void fill_input(float* in, int count) {
  if (const int i = grid_thread(); i < count) in[i] = input_value(i);
}

}  // namespace

void initialise(float* in, int count) {
  fill_input<<<blocks_for(count, block_size), block_size>>>(in, count);
  check_launch("fill_input");
}

}  // namespace workloads::latency
