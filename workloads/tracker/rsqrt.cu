// One reciprocal square root replaces a square root and a division, of eight FP64 instructions
// each. Reading and decoding an element would then weigh as much as the arithmetic, so a thread
// takes a bunch of particles. With magnets between the drifts this is the top of the ladder.

#include "workloads/tracker/bunch.cuh"
#include "workloads/tracker/constant.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

constexpr int bunch_size = 8;
constexpr int min_blocks = 2;  // Leaves ptxas the registers to interleave the particles.

__constant__ Element constant_line[constant_capacity<Element>];

__global__ void __launch_bounds__(arrays_block_size, min_blocks)
    track_rsqrt(ParticleArrays beam, int elements) {
  Bunch<bunch_size> bunch(beam);
  for (int e = 0; e < elements; ++e) {
    const Element element = constant_line[e];
    if (element.type == ElementType::drift) {
      bunch.for_each([&](Particle& particle, int) {
        drift(particle, element.length,
              over_sqrt(element.length, longitudinal_momentum_squared(particle)));
      });
    } else {
      bunch.kick(element);
    }
  }
  bunch.store(beam);
}

}  // namespace

void run_rsqrt(Beam& beam, const Line& line, Trial& trial) {
  copy_to_constant(constant_line, line.host);
  measure_arrays(track_rsqrt, "track_rsqrt", {.particles_per_thread = bunch_size}, beam, trial);
}

}  // namespace workloads::tracker
