#include "workloads/common/launch.cuh"
#include "workloads/dispatcher/oscillator.hpp"

namespace workloads::dispatcher {
namespace {

constexpr int block_size = 128;

__global__ void advance_oscillators(double* positions, int count, int steps) {
  if (const int i = grid_thread(); i < count) positions[i] = oscillate(positions[i], steps);
}

}  // namespace

void launch_oscillators(double* positions, int count, int steps, cudaStream_t stream) {
  advance_oscillators<<<blocks_for(count, block_size), block_size, 0, stream>>>(positions, count,
                                                                                steps);
  check_launch("advance_oscillators");
}

}  // namespace workloads::dispatcher
