#include "workloads/common/launch.cuh"
#include "workloads/tracker/beam.hpp"

namespace workloads::tracker {
namespace {

constexpr int block_size = 256;

__global__ void fill_beam(Beam beam, int count) {
  const int index = grid_thread();
  if (index >= count) return;
  const Particle particle = initial_particle(index);
  for (int c = 0; c < coordinates; ++c)
    beam.column(c)[to_size(index) * beam.stride()] = coordinate(particle, c);
}

}  // namespace

void Beam::initialise() const {
  fill_beam<<<blocks_for(count_, block_size), block_size>>>(*this, count_);
  check_launch("fill_beam");
}

}  // namespace workloads::tracker
