#pragma once

#include "workloads/common/portable.hpp"

namespace workloads::dispatcher {

/// Where an oscillator with a cubic restoring force is, `steps` after its release from `position`.
HOST_DEVICE double oscillate(double position, int steps) {
  constexpr double dt = 1e-3;
  double velocity = 0;
  for (int step = 0; step < steps; ++step) {
    velocity -= (dt * position) * (position * position);
    position += dt * velocity;
  }
  return position;
}

/// Launches a kernel that applies `oscillate` to each of `count` device values.
void launch_oscillators(double* positions, int count, int steps, cudaStream_t stream = nullptr);

}  // namespace workloads::dispatcher
