// The line moves to shared memory. Its loads already hit the L1 cache, so this too gains little:
// the time goes into the square root and the division.

#include "workloads/tracker/launch.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

__global__ void track_shared(ParticleArrays beam, int elements, const Element* global_line) {
  extern __shared__ Element line[];
  for (int e = block_thread(); e < elements; e += block_threads()) line[e] = global_line[e];
  __syncthreads();

  const int index = grid_thread();
  if (index >= beam.count) return;
  Particle particle = beam.load(index);
  for (int e = 0; e < elements; ++e) track(particle, line[e]);
  beam.store(index, particle);
}

}  // namespace

void run_shared(Beam& beam, const Line& line, Trial& trial) {
  const ArraysLaunch launch{.shared_bytes = line.host.size_bytes()};
  measure_arrays(track_shared, "track_shared", launch, beam, trial, line.device);
}

}  // namespace workloads::tracker
