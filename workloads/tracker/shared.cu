// The line moves to shared memory. Its loads already hit the L1 cache, so this too gains little:
// the time goes into the square root and the division.

#include "workloads/tracker/launch.cuh"
#include "workloads/tracker/own_particle.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

__global__ void track_shared(ParticleArrays beam, int elements, const Element* global_line) {
  extern __shared__ Element line[];
  for (int e = block_thread(); e < elements; e += block_threads()) line[e] = global_line[e];
  __syncthreads();

  track_own_particle(beam, line, elements);
}

}  // namespace

void run_shared(Beam& beam, const Line& line, Trial& trial) {
  const ArraysLaunch launch{.shared_bytes = line.host.size_bytes()};
  measure_arrays(track_shared, "track_shared", launch, beam, trial, line.device);
}

}  // namespace workloads::tracker
