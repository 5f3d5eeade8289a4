// A drift leaves the momenta alone, so along a line of drifts the direction is invariant, and each
// element costs three multiply-adds. A magnet after every drift leaves nothing to hoist.
//
// The lengths come from constant memory into a uniform register. A multiply-add then reads two
// ordinary registers rather than three, which is what it takes to keep the FP64 pipeline full.

#include <vector>

#include "workloads/tracker/bunch.cuh"
#include "workloads/tracker/constant.cuh"
#include "workloads/tracker/rungs.hpp"

namespace workloads::tracker {
namespace {

constexpr int bunch_size = 8;
constexpr int min_blocks = 2;  // Leaves ptxas the registers to keep the slopes, not recompute them.

__constant__ double constant_lengths[constant_capacity<double>];

/// How far a drift of unit length moves a particle.
struct Slopes {
  double x, y, z;
};

__device__ Slopes slopes_of(const Particle& particle) {
  const double n = over_sqrt(1, longitudinal_momentum_squared(particle));
  return {n * particle.px, n * particle.py, 1 - n * (1 + particle.dp)};
}

__global__ void __launch_bounds__(arrays_block_size, min_blocks)
    track_hoisted(ParticleArrays beam, int elements) {
  Bunch<bunch_size> bunch(beam);
  Slopes slopes[bunch_size];
  bunch.for_each([&](Particle& particle, int k) { slopes[k] = slopes_of(particle); });
#pragma unroll 8
  for (int e = 0; e < elements; ++e) {
    const double length = constant_lengths[e];
    bunch.for_each([&](Particle& particle, int k) {
      particle.x += length * slopes[k].x;
      particle.y += length * slopes[k].y;
      particle.z += length * slopes[k].z;
    });
  }
  bunch.store(beam);
}

}  // namespace

void run_hoisted(Beam& beam, const Line& line, Trial& trial) {
  std::vector<double> lengths;
  for (const Element& element : line.host) {
    require(element.type == ElementType::drift,
            "magnets change the momenta, so nothing can be hoisted from this line");
    lengths.push_back(element.length);
  }
  copy_to_constant<double>(constant_lengths, lengths);
  measure_arrays(track_hoisted, "track_hoisted", {.particles_per_thread = bunch_size}, beam, trial);
}

}  // namespace workloads::tracker
