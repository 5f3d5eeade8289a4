// One reciprocal square root replaces a square root and a division, each of which is a subroutine
// of FP64 instructions. With magnets between the drifts this is the top of the ladder.

#include "workloads/tracker/bunch.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

constexpr int bunch_size = 4;

__global__ void track_rsqrt(ParticleArrays beam, const Element* line, int elements) {
  line = share_line(line, elements);
  Bunch<bunch_size> bunch(beam);
  for (int e = 0; e < elements; ++e) {
    const Element element = line[e];
    if (element.type == ElementType::drift) {
      bunch.for_each([&](Particle& particle, int) {
        drift(particle, element.length,
              element.length * reciprocal_sqrt(longitudinal_momentum_squared(particle)));
      });
    } else {
      bunch.kick(element);
    }
  }
  bunch.store(beam);
}

}  // namespace

void run_rsqrt(Beam& beam, const Element* line, Trial& trial) {
  measure_arrays(track_rsqrt, "track_rsqrt",
                 {.particles_per_thread = bunch_size, .line_in_shared_memory = true}, beam, line,
                 trial);
}

}  // namespace workloads::tracker
