#pragma once

#include "workloads/common/fast_math.cuh"
#include "workloads/flux/scheme.hpp"

// The scheme on a window of six cells, with no arrays in memory between its stages.
namespace workloads::flux {

/// A cell's unknowns and what follows from them. Its flux is cheaper to recompute than to keep.
struct Gas {
  State state;
  double velocity;  ///< Along the sweep.
  double pressure;
  double wave_speed;

  __device__ State flux() const { return flux_of(state, velocity, pressure); }
};

__device__ inline Gas gas_of(const State& state) {
  const double root_volume = over_sqrt(1, state.q[0]);
  const double volume = root_volume * root_volume;
  const double velocity = state.q[1] * volume;
  const double pressure = pressure_of(state, volume);
  const double sound_squared = sound_speed_squared(pressure, volume);
  return {state, velocity, pressure, fabs(velocity) + over_sqrt(sound_squared, sound_squared)};
}

/// `split` and `reconstruct` are linear, so they merge into a central flux and a damping term, in
/// which cells at the same distance from the face share a weight.
__device__ inline State face_flux(const Gas (&window)[stencil]) {
  double speed = window[0].wave_speed;
  UNROLL
  for (int k = 1; k < stencil; ++k) speed = larger(speed, window[k].wave_speed);
  State face;
  UNROLL
  for (int u = 0; u < unknowns; ++u) {
    double central = 0;
    double damping = 0;
    UNROLL
    for (int near = 0; near < halo; ++near) {
      const int far = stencil - 1 - near;
      central += (upwind_weight(near) + upwind_weight(far)) *
                 (window[near].flux().q[u] + window[far].flux().q[u]);
      damping += (upwind_weight(near) - upwind_weight(far)) *
                 (window[near].state.q[u] - window[far].state.q[u]);
    }
    face.q[u] = central + speed * damping;
  }
  return face;
}

}  // namespace workloads::flux
