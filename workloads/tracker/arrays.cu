// A structure of arrays coalesces the loads and stores. It is the usual advice, and gains little
// now that a particle is loaded once in a thousand elements.

#include "workloads/tracker/launch.cuh"
#include "workloads/tracker/own_particle.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

__global__ void track_arrays(ParticleArrays beam, int elements, const Element* line) {
  track_own_particle(beam, line, elements);
}

}  // namespace

void run_arrays(Beam& beam, const Line& line, Trial& trial) {
  measure_arrays(track_arrays, "track_arrays", {}, beam, trial, line.device);
}

}  // namespace workloads::tracker
