// A misleading control. Reusing one element seems to show that reading the line is what costs.
// In fact, with no load left in the loop, the compiler keeps the particle in registers and moves
// the square root and the division out of the loop. It also tracks another line, unless all the
// elements are equal.

#include "workloads/tracker/launch.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

__global__ void track_control(Particle* particles, int count, const Element* line, int elements) {
  const int index = grid_thread();
  if (index >= count) return;
  const Element element = line[0];
  for (int e = 0; e < elements; ++e) track(particles[index], element);
}

}  // namespace

void run_control(Beam& beam, const Line& line, Trial& trial) {
  measure_structures(track_control, "track_control", beam, line.device, trial);
}

}  // namespace workloads::tracker
