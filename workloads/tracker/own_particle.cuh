#pragma once

#include "workloads/common/launch.cuh"
#include "workloads/tracker/beam.hpp"

namespace workloads::tracker {

/// Takes the calling thread's particle through the line in registers.
__device__ inline void track_own_particle(const ParticleArrays& beam, const Element* line,
                                          int elements) {
  const int index = grid_thread();
  if (index >= beam.count) return;
  Particle particle = beam.load(index);
  for (int e = 0; e < elements; ++e) track(particle, line[e]);
  beam.store(index, particle);
}

}  // namespace workloads::tracker
