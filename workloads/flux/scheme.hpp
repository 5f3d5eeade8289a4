#pragma once

#include <cmath>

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

/// A cell's unknowns and what follows from them.
struct Gas {
  State state;
  double velocity;  ///< Along the sweep.
  double pressure;
  double wave_speed;
};

/// Cheaper than `fmax`, which must look out for NaN.
HOST_DEVICE double larger(double a, double b) {
  return a > b ? a : b;
}

HOST_DEVICE double pressure_of(const State& s, double volume) {
  const double kinetic = 0.5 * volume * (s.q[1] * s.q[1] + s.q[2] * s.q[2] + s.q[3] * s.q[3]);
  return (adiabatic_index - 1) * (s.q[4] - kinetic);
}

HOST_DEVICE double sound_speed_of(double pressure, double volume) {
  return sqrt(adiabatic_index * pressure * volume);
}

HOST_DEVICE Gas gas_of(const State& state) {
  const double volume = 1 / state.q[0];
  const double velocity = state.q[1] * volume;
  const double pressure = pressure_of(state, volume);
  return {state, velocity, pressure, fabs(velocity) + sound_speed_of(pressure, volume)};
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

/// One unknown's flux through the face in the middle of the stencil. Each part leans upwind.
HOST_DEVICE double reconstruct(const Split (&cells)[stencil]) {
  constexpr double weights[] = {2.0 / 120, -13.0 / 120, 47.0 / 120, 27.0 / 120, -3.0 / 120};
  double sum = 0;
  UNROLL
  for (int k = 0; k < stencil - 1; ++k)
    sum += weights[k] * (cells[k].right + cells[stencil - 1 - k].left);
  return sum;
}

HOST_DEVICE double advanced(double unknown, double flux_in, double flux_out) {
  return unknown + dt_over_dx * (flux_in - flux_out);
}

}  // namespace workloads::flux
