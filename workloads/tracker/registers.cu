// A local copy can alias nothing, so the particle stays in registers for the whole line.

#include "workloads/tracker/launch.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

__global__ void track_registers(Particle* particles, int count, const Element* line, int elements) {
  const int index = grid_thread();
  if (index >= count) return;
  Particle particle = particles[index];
  for (int e = 0; e < elements; ++e) track(particle, line[e]);
  particles[index] = particle;
}

}  // namespace

void run_registers(Beam& beam, const Line& line, Trial& trial) {
  measure_structures(track_registers, "track_registers", beam, line.device, trial);
}

}  // namespace workloads::tracker
