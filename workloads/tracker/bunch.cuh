#pragma once

#include "workloads/common/fast_math.cuh"
#include "workloads/tracker/launch.cuh"

namespace workloads::tracker {

/// Several particles in one thread. They share the cost of reading and decoding an element, and
/// give the FP64 pipeline independent work.
template <int size>
struct Bunch {
  Particle particles[size];

  __device__ explicit Bunch(const ParticleArrays& beam) {
    // Past the end of the beam a thread tracks a copy of the last particle, and does not store it.
    for_each(
        [&](Particle& particle, int k) { particle = beam.load(min(index(k), beam.count - 1)); });
  }

  __device__ void store(const ParticleArrays& beam) {
    for_each([&](Particle& particle, int k) {
      if (index(k) < beam.count) beam.store(index(k), particle);
    });
  }

  /// Branches on the magnet's order once for all the particles.
  __device__ void kick(const Element& magnet) {
    const double strength = magnet.length;
    if (magnet.order == quadrupole) {
      for_each([&](Particle& particle, int) { quadrupole_kick(particle, strength); });
    } else {
      for_each([&](Particle& particle, int) { sextupole_kick(particle, strength); });
    }
  }

  template <typename Visit>
  __device__ void for_each(Visit visit) {
    UNROLL
    for (int k = 0; k < size; ++k) visit(particles[k], k);
  }

 private:
  __device__ static int index(int k) {
    return (static_cast<int>(blockIdx.x) * size + k) * arrays_block_size + block_thread();
  }
};

}  // namespace workloads::tracker
