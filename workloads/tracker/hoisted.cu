// A drift leaves the momenta alone, so along a run of drifts the direction is invariant and each
// element costs three multiply-adds. A magnet ends the run: on the mixed line nothing is saved.

#include "workloads/tracker/bunch.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

constexpr int bunch_size = 4;

/// How far a drift of unit length moves a particle.
struct Slopes {
  double x, y, z;
};

__device__ Slopes slopes_of(Particle particle) {
  particle.x = particle.y = particle.z = 0;
  drift(particle, 1, reciprocal_sqrt(longitudinal_momentum_squared(particle)));
  return {particle.x, particle.y, particle.z};
}

__global__ void track_hoisted(ParticleArrays beam, const Element* line, int elements) {
  line = share_line(line, elements);
  Bunch<bunch_size> bunch(beam);
  for (int e = 0; e < elements;) {
    if (line[e].type != ElementType::drift) {
      bunch.kick(line[e++]);
      continue;
    }
    Slopes slopes[bunch_size];
    bunch.for_each([&](Particle& particle, int k) { slopes[k] = slopes_of(particle); });
    for (; e < elements; ++e) {
      const Element element = line[e];
      if (element.type != ElementType::drift) break;
      bunch.for_each([&](Particle& particle, int k) {
        particle.x += element.length * slopes[k].x;
        particle.y += element.length * slopes[k].y;
        particle.z += element.length * slopes[k].z;
      });
    }
  }
  bunch.store(beam);
}

}  // namespace

void run_hoisted(Beam& beam, const Element* line, Trial& trial) {
  measure_arrays(track_hoisted, "track_hoisted",
                 {.particles_per_thread = bunch_size, .line_in_shared_memory = true}, beam, line,
                 trial);
}

}  // namespace workloads::tracker
