// A structure of arrays coalesces the loads and stores. It is the usual advice, and gains little
// now that a particle is loaded once in a thousand elements.

#include "workloads/tracker/launch.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

__global__ void track_arrays(ParticleArrays beam, int elements, const Element* line) {
  const int index = grid_thread();
  if (index >= beam.count) return;
  Particle particle = beam.load(index);
  for (int e = 0; e < elements; ++e) track(particle, line[e]);
  beam.store(index, particle);
}

}  // namespace

void run_arrays(Beam& beam, const Line& line, Trial& trial) {
  measure_arrays(track_arrays, "track_arrays", {}, beam, trial, line.device);
}

}  // namespace workloads::tracker
