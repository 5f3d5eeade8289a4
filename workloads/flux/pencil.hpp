#pragma once

#include <cmath>

#include "workloads/flux/mesh.hpp"

// The sweep as it is written for a CPU: one loop a stage, with arrays between the stages. The rungs
// that share this code differ only in where those arrays live.
namespace workloads::flux {

/// A pencil's temporaries: 11 arrays of N, two of N x 5 and two of N x 6 x 5, where N counts the
/// halo too. Face `i` lies in the middle of cells `i` to `i + 5`.
struct Temporaries {
  static constexpr int rows = 11 + 2 * unknowns + 2 * stencil * unknowns;

  HOST_DEVICE static constexpr std::size_t doubles_for(int length) {
    return rows * to_size(length + stencil);
  }

  double* memory;
  std::size_t row_stride;
  std::size_t cell_stride = 1;

  HOST_DEVICE double& at(int row, int i) const {
    return memory[to_size(row) * row_stride + to_size(i) * cell_stride];
  }

  HOST_DEVICE double& unknown(int i, int u) const { return at(u, i); }
  HOST_DEVICE double& volume(int i) const { return at(5, i); }
  HOST_DEVICE double& velocity(int i) const { return at(6, i); }
  HOST_DEVICE double& pressure(int i) const { return at(7, i); }
  HOST_DEVICE double& sound_speed(int i) const { return at(8, i); }
  HOST_DEVICE double& wave_speed(int i) const { return at(9, i); }
  HOST_DEVICE double& face_speed(int i) const { return at(10, i); }
  HOST_DEVICE double& cell_flux(int i, int u) const { return at(11 + u, i); }
  HOST_DEVICE double& face_flux(int i, int u) const { return at(16 + u, i); }
  HOST_DEVICE double& right(int i, int k, int u) const { return at(21 + k * unknowns + u, i); }
  HOST_DEVICE double& left(int i, int k, int u) const { return at(51 + k * unknowns + u, i); }

  HOST_DEVICE State state(int i) const {
    return {{unknown(i, 0), unknown(i, 1), unknown(i, 2), unknown(i, 3), unknown(i, 4)}};
  }
  HOST_DEVICE State face(int i) const {
    return {{face_flux(i, 0), face_flux(i, 1), face_flux(i, 2), face_flux(i, 3), face_flux(i, 4)}};
  }
};

/// Runs a stage's loop on the calling thread alone.
struct OneThread {
  template <typename Body>
  HOST_DEVICE void operator()(int count, Body body) const {
    for (int i = 0; i < count; ++i) body(i);
  }
};

/// Updates `count` cells of a pencil from `begin` on. `for_each(n, body)` runs one stage.
template <typename ForEach>
HOST_DEVICE void sweep_in_stages(const Sweep& sweep, int pencil, int begin, int count,
                                 const Temporaries& t, ForEach for_each) {
  const int first = sweep.first_cell(pencil);
  const int cells = count + stencil;
  const int faces = count + 1;

  for_each(cells, [&](int i) {
    const State state = sweep.load(first, begin + i - halo);
    for (int u = 0; u < unknowns; ++u) t.unknown(i, u) = state.q[u];
    const double volume = 1 / state.q[0];
    t.volume(i) = volume;
    t.velocity(i) = state.q[1] * volume;
    t.pressure(i) = pressure_of(state, volume);
  });
  for_each(cells, [&](int i) {
    const State flux = flux_of(t.state(i), t.velocity(i), t.pressure(i));
    t.sound_speed(i) = sqrt(sound_speed_squared(t.pressure(i), t.volume(i)));
    t.wave_speed(i) = fabs(t.velocity(i)) + t.sound_speed(i);
    for (int u = 0; u < unknowns; ++u) t.cell_flux(i, u) = flux.q[u];
  });
  for_each(faces, [&](int i) {
    double fastest = t.wave_speed(i);
    for (int k = 1; k < stencil; ++k) fastest = larger(fastest, t.wave_speed(i + k));
    t.face_speed(i) = fastest;
  });
  for_each(faces, [&](int i) {
    const double speed = t.face_speed(i);
    for (int u = 0; u < unknowns; ++u) {
      Split parts[stencil];
      for (int k = 0; k < stencil; ++k)
        parts[k] = split(t.cell_flux(i + k, u), t.unknown(i + k, u), speed);
      for (int k = 0; k < stencil; ++k) {
        t.right(i, k, u) = parts[k].right;
        t.left(i, k, u) = parts[k].left;
      }
    }
  });
  for_each(faces, [&](int i) {
    State flux;
    for (int u = 0; u < unknowns; ++u) {
      Split parts[stencil];
      for (int k = 0; k < stencil; ++k) parts[k] = {t.right(i, k, u), t.left(i, k, u)};
      flux.q[u] = reconstruct(parts);
    }
    for (int u = 0; u < unknowns; ++u) t.face_flux(i, u) = flux.q[u];
  });
  for_each(count, [&](int i) {
    sweep.store(first, begin + i, advanced(t.state(i + halo), t.face(i), t.face(i + 1)));
  });
}

/// Updates a whole pencil on the calling thread.
HOST_DEVICE void sweep_pencil(const Sweep& sweep, int pencil, const Temporaries& temporaries) {
  sweep_in_stages(sweep, pencil, 0, sweep.length, temporaries, OneThread{});
}

/// A thread a pencil makes few threads, and small blocks spread them over more multiprocessors.
inline constexpr int pencil_block_size = 64;

}  // namespace workloads::flux
