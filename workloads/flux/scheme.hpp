#pragma once

#include "workloads/common/portable.hpp"

// The Euler equations along one direction: local Lax-Friedrichs flux splitting, with a fifth-order
// upwind reconstruction of each half.
namespace workloads::flux {

/// Density, momentum along the sweep, the two momenta across it, and energy.
inline constexpr int unknowns = 5;
/// A face depends on the `halo` cells on either side of it.
inline constexpr int halo = 3;
inline constexpr int stencil = 2 * halo;

inline constexpr double adiabatic_index = 1.4;
inline constexpr double dt_over_dx = 0.05;

struct State {
  double q[unknowns];
};

/// Cheaper than `fmax`, which must look out for NaN.
HOST_DEVICE double larger(double a, double b) {
  return a > b ? a : b;
}

HOST_DEVICE double pressure_of(const State& s, double volume) {
  const double kinetic = 0.5 * volume * (s.q[1] * s.q[1] + s.q[2] * s.q[2] + s.q[3] * s.q[3]);
  return (adiabatic_index - 1) * (s.q[4] - kinetic);
}

HOST_DEVICE double sound_speed_squared(double pressure, double volume) {
  return adiabatic_index * pressure * volume;
}

HOST_DEVICE State flux_of(const State& s, double velocity, double pressure) {
  return {{s.q[1], s.q[1] * velocity + pressure, s.q[2] * velocity, s.q[3] * velocity,
           (s.q[4] + pressure) * velocity}};
}

/// Twice the parts of a flux that travel to the right and to the left.
struct Split {
  double right, left;
};

HOST_DEVICE Split split(double flux, double unknown, double face_speed) {
  return {flux + face_speed * unknown, flux - face_speed * unknown};
}

/// The weight of cell `k` of the stencil in the part that travels right, halved to undo `split`.
HOST_DEVICE double upwind_weight(int k) {
  constexpr double weights[] = {2.0 / 120, -13.0 / 120, 47.0 / 120, 27.0 / 120, -3.0 / 120, 0};
  return weights[k];
}

/// One unknown's flux through the face in the middle of the stencil. Each part leans upwind.
HOST_DEVICE double reconstruct(const Split (&cells)[stencil]) {
  double sum = 0;
  UNROLL
  for (int k = 0; k < stencil - 1; ++k)
    sum += upwind_weight(k) * (cells[k].right + cells[stencil - 1 - k].left);
  return sum;
}

/// A cell after the fluxes through its two faces have acted for a time step.
HOST_DEVICE State advanced(const State& state, const State& in, const State& out) {
  State result;
  UNROLL
  for (int u = 0; u < unknowns; ++u) result.q[u] = state.q[u] + dt_over_dx * (in.q[u] - out.q[u]);
  return result;
}

}  // namespace workloads::flux
