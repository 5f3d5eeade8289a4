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

inline constexpr int arrays_block_size = 128;

struct ArraysLaunch {
  int particles_per_thread = 1;
  std::size_t shared_bytes = 0;
};

/// Times `kernel(particles, elements, more...)`, which takes a structure of arrays.
template <typename Kernel, typename... More>
void measure_arrays(Kernel kernel, const char* name, ArraysLaunch launch, Beam& beam, Trial& trial,
                    More... more) {
  const ParticleArrays particles = beam.as_arrays();
  const unsigned blocks = blocks_for(beam.count(), arrays_block_size * launch.particles_per_thread);
  allow_shared_memory(kernel, launch.shared_bytes);
  trial.measure([&](int elements) {
    kernel<<<blocks, arrays_block_size, launch.shared_bytes>>>(particles, elements, more...);
    check_launch(name);
  });
}

}  // namespace workloads::tracker
