// A face needs only six cells, so the stages fuse and the arrays vanish into registers. What is
// left is the compulsory traffic: each cell is read once and written once a sweep. To keep that
// coalesced, a warp's lanes always lie along x, which takes two kernels.

#include <algorithm>

#include "workloads/common/launch.cuh"
#include "workloads/flux/rungs.hpp"

namespace workloads::flux {
namespace {

constexpr int block_size = 128;
constexpr int prefetch = 1;

__device__ State face_flux(const Gas (&cells)[stencil]) {
  double speed = cells[0].wave_speed;
  UNROLL
  for (int k = 1; k < stencil; ++k) speed = larger(speed, cells[k].wave_speed);
  State face;
  UNROLL
  for (int u = 0; u < unknowns; ++u) {
    Split parts[stencil];
    UNROLL
    for (int k = 0; k < stencil; ++k) {
      const Gas& gas = cells[k];
      parts[k] = split(flux_of(gas.state, gas.velocity, gas.pressure).q[u], gas.state.q[u], speed);
    }
    face.q[u] = reconstruct(parts);
  }
  return face;
}

__device__ State advanced(const State& state, const State& in, const State& out) {
  State result;
  UNROLL
  for (int u = 0; u < unknowns; ++u) result.q[u] = flux::advanced(state.q[u], in.q[u], out.q[u]);
  return result;
}

/// Along y and z, a thread marches down a segment of a pencil with a sliding window of cells.
__global__ void __launch_bounds__(block_size, 3) sweep_marching(Sweep sweep, int segment_length) {
  const int pencil = grid_thread();
  if (pencil >= sweep.pencils) return;
  const int first = sweep.first_cell(pencil);
  const int begin = static_cast<int>(blockIdx.y) * segment_length;
  const int end = min(begin + segment_length, sweep.length);

  State start[stencil];
  State ahead[prefetch];
  UNROLL
  for (int k = 0; k < stencil; ++k) start[k] = sweep.load(first, begin + k - halo);
  UNROLL
  for (int k = 0; k < prefetch; ++k) ahead[k] = sweep.load(first, begin + halo + k);
  Gas window[stencil];
  UNROLL
  for (int k = 0; k < stencil; ++k) window[k] = gas_of(start[k]);
  State in = face_flux(window);

  for (int position = begin; position < end; ++position) {
    const State entering = ahead[0];
    UNROLL
    for (int k = 1; k < prefetch; ++k) ahead[k - 1] = ahead[k];
    if (position + prefetch < end)
      ahead[prefetch - 1] = sweep.load(first, position + halo + prefetch);
    UNROLL
    for (int k = 1; k < stencil; ++k) window[k - 1] = window[k];
    window[stencil - 1] = gas_of(entering);
    const State out = face_flux(window);
    sweep.store(first, position, advanced(window[halo - 1].state, in, out));
    in = out;
  }
}

__device__ double from_lane(double value, int offset) {
  return __shfl_sync(whole_warp, value, lane() + offset);
}

__device__ State from_lane(const State& state, int offset) {
  State result;
  UNROLL
  for (int u = 0; u < unknowns; ++u) result.q[u] = from_lane(state.q[u], offset);
  return result;
}

__device__ Gas from_lane(const Gas& gas, int offset) {
  return {from_lane(gas.state, offset), from_lane(gas.velocity, offset),
          from_lane(gas.pressure, offset), from_lane(gas.wave_speed, offset)};
}

/// Along x, the window lies across a warp and is read by shuffles. The pencils are laid end to end
/// with their halos, so that warps stay full whatever the length.
__global__ void __launch_bounds__(block_size, 4) sweep_shuffling(Sweep sweep) {
  constexpr int updated_lanes = warp_size - stencil;
  const int padded_length = sweep.length + stencil;
  const int slots = sweep.pencils * padded_length;
  const int leap = grid_threads() / warp_size * updated_lanes;
  const auto load = [&](int slot) {
    slot = min(slot, slots - 1);
    return sweep.load(slot / padded_length * sweep.length, slot % padded_length - halo);
  };

  int slot = grid_thread() / warp_size * updated_lanes + lane();
  State ahead = load(slot);
  for (; slot - lane() < slots; slot += leap) {
    const State state = ahead;
    ahead = load(slot + leap);
    const Gas own = gas_of(state);
    Gas window[stencil];
    UNROLL
    for (int k = 0; k < stencil; ++k) window[k] = k == halo ? own : from_lane(own, k - halo);
    const State in = face_flux(window);
    const State out = from_lane(in, 1);

    const int position = slot % padded_length - halo;
    const bool has_window = lane() >= halo && lane() < warp_size - halo;
    if (has_window && slot < slots && position >= 0 && position < sweep.length) {
      sweep.store(slot / padded_length * sweep.length, position, advanced(state, in, out));
    }
  }
}

}  // namespace

void run_fused(Problem& problem, Trial& trial) {
  const int marching_blocks = resident_blocks(sweep_marching, block_size);
  const auto shuffling_blocks = static_cast<unsigned>(resident_blocks(sweep_shuffling, block_size));
  trial.measure([&](int steps) {
    problem.mesh.advance(steps, [&](const Sweep& sweep) {
      if (sweep.stride == 1) {
        sweep_shuffling<<<shuffling_blocks, block_size>>>(sweep);
        check_launch("sweep_shuffling");
        return;
      }
      // Every cut rereads a halo, so pencils are cut only as often as it takes to fill the GPU.
      const int blocks = divide_up(sweep.pencils, block_size);
      const int segment_length = divide_up(sweep.length, std::max(marching_blocks / blocks, 1));
      const dim3 grid(static_cast<unsigned>(blocks), blocks_for(sweep.length, segment_length));
      sweep_marching<<<grid, block_size>>>(sweep, segment_length);
      check_launch("sweep_marching");
    });
  });
}

}  // namespace workloads::flux
