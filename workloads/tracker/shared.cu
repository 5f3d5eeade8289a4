// The line moves to shared memory. Its loads already hit the L1 cache, so this too gains little:
// the time goes into the square root and the division.

#include "workloads/tracker/launch.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

__global__ void track_shared(ParticleArrays beam, const Element* line, int elements) {
  line = share_line(line, elements);
  const int index = grid_thread();
  if (index >= beam.count) return;
  Particle particle = beam.load(index);
  for (int e = 0; e < elements; ++e) track(particle, line[e]);
  beam.store(index, particle);
}

}  // namespace

void run_shared(Beam& beam, const Element* line, Trial& trial) {
  measure_arrays(track_shared, "track_shared", {.line_in_shared_memory = true}, beam, line, trial);
}

}  // namespace workloads::tracker
