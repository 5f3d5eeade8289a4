// The posted form. For all the compiler knows, a store to the particle may change the line, so the
// particle goes back to global memory after every element.

#include "workloads/tracker/launch.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

__global__ void track_global(Particle* particles, int count, const Element* line, int elements) {
  const int index = grid_thread();
  if (index >= count) return;
  for (int e = 0; e < elements; ++e) track(particles[index], line[e]);
}

}  // namespace

void run_global(Beam& beam, const Line& line, Trial& trial) {
  measure_structures(track_global, "track_global", beam, line.device, trial);
}

}  // namespace workloads::tracker
