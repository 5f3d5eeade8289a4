#pragma once

#include "workloads/common/launch.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {

/// Times a kernel that takes an array of structures, with the posted 1,024 threads a block.
template <typename Kernel>
void measure_structures(Kernel kernel, const char* name, Beam& beam, const Element* line,
                        Trial& trial) {
  constexpr int block_size = 1024;
  Particle* const particles = beam.as_structures();
  trial.measure([&](int elements) {
    kernel<<<blocks_for(beam.count(), block_size), block_size>>>(particles, beam.count(), line,
                                                                 elements);
    check_launch(name);
  });
}

inline constexpr int arrays_block_size = 256;

struct ArraysLaunch {
  int particles_per_thread = 1;
  bool line_in_shared_memory = false;
};

/// Times a kernel that takes a structure of arrays.
template <typename Kernel>
void measure_arrays(Kernel kernel, const char* name, ArraysLaunch launch, Beam& beam,
                    const Element* line, Trial& trial) {
  const ParticleArrays particles = beam.as_arrays();
  const unsigned blocks = blocks_for(beam.count(), arrays_block_size * launch.particles_per_thread);
  const std::size_t shared_bytes =
      launch.line_in_shared_memory ? to_size(trial.count) * sizeof(Element) : 0;
  allow_shared_memory(kernel, shared_bytes);
  trial.measure([&](int elements) {
    kernel<<<blocks, arrays_block_size, shared_bytes>>>(particles, line, elements);
    check_launch(name);
  });
}

/// Copies the line into the block's shared memory. Every thread of the block must call this.
__device__ inline const Element* share_line(const Element* line, int elements) {
  extern __shared__ Element shared_line[];
  for (int e = block_thread(); e < elements; e += block_threads()) shared_line[e] = line[e];
  __syncthreads();
  return shared_line;
}

}  // namespace workloads::tracker
