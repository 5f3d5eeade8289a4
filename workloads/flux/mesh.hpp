#pragma once

#include <utility>

#include "workloads/common/random.hpp"
#include "workloads/flux/scheme.hpp"

namespace workloads::flux {

inline constexpr int axes = 3;

/// The update along one axis. The mesh falls into pencils, lines of cells that need only each
/// other.
struct Sweep {
  const double* in[unknowns];
  double* out[unknowns];
  int length;  ///< Cells in a pencil.
  int stride;  ///< From one of them to the next.
  int pencils;

  HOST_DEVICE int first_cell(int pencil) const {
    return pencil / stride * stride * length + pencil % stride;
  }

  /// The mesh is periodic, so `position` may lie up to a pencil's length beyond either end.
  HOST_DEVICE State load(int first, int position) const {
    if (position < 0) position += length;
    if (position >= length) position -= length;
    State state;
    UNROLL
    for (int u = 0; u < unknowns; ++u) state.q[u] = in[u][first + position * stride];
    return state;
  }

  HOST_DEVICE void store(int first, int position, const State& state) const {
    UNROLL
    for (int u = 0; u < unknowns; ++u) out[u][first + position * stride] = state.q[u];
  }
};

/// A periodic box of gas, stored as an array an unknown with x running fastest.
struct Mesh {
  int extent[axes];
  double* state;
  double* spare;

  HOST_DEVICE int cells() const { return extent[0] * extent[1] * extent[2]; }
  HOST_DEVICE std::size_t offset(int unknown, int cell = 0) const {
    return to_size(unknown) * to_size(cells()) + to_size(cell);
  }

  Sweep sweep(int axis) const {
    Sweep sweep{.in = {},
                .out = {},
                .length = extent[axis],
                .stride = 1,
                .pencils = cells() / extent[axis]};
    for (int inner = 0; inner < axis; ++inner) sweep.stride *= extent[inner];
    // Rotating the momenta lets one routine serve every axis.
    const int order[] = {0, 1 + axis, 1 + (axis + 1) % axes, 1 + (axis + 2) % axes, 4};
    for (int u = 0; u < unknowns; ++u) {
      sweep.in[u] = state + offset(order[u]);
      sweep.out[u] = spare + offset(order[u]);
    }
    return sweep;
  }

  /// Takes time steps by dimensional splitting: each sweep starts from the result of the last.
  template <typename RunSweep>
  void advance(int steps, RunSweep run_sweep) {
    for (int done = 0; done < steps * axes; ++done) {
      run_sweep(sweep(done % axes));
      std::swap(state, spare);
    }
  }
};

/// Gas at rest, with noise on every unknown.
HOST_DEVICE double initial_value(int unknown, int cell) {
  const double mean = unknown == 0 ? 1 : unknown == unknowns - 1 ? 2.5 : 0;
  return mean + 0.1 * random_signed(unknown, cell);
}

/// Fills a mesh in device memory with the initial values.
void initialise(const Mesh& mesh);

}  // namespace workloads::flux
