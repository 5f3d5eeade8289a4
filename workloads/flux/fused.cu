// A face needs only six cells, so the stages fuse and the arrays vanish into registers. What is
// left is the compulsory traffic: each cell is read once and written once a sweep. To keep that
// coalesced, a warp's lanes always lie along x, which takes two kernels.

#include "workloads/common/launch.cuh"
#include "workloads/flux/rungs.hpp"
#include "workloads/flux/window.cuh"

namespace workloads::flux {
namespace {

constexpr int block_size = 128;
constexpr int min_blocks = 4;  // Fewer warps do not keep enough loads in flight.

/// Along y and z, a thread marches down a segment of a pencil, and the window slides with it.
__global__ void __launch_bounds__(block_size, min_blocks)
    sweep_marching(Sweep sweep, int segment_length) {
  const int pencil = grid_thread();
  if (pencil >= sweep.pencils) return;
  const int first = sweep.first_cell(pencil);
  const int begin = static_cast<int>(blockIdx.y) * segment_length;
  const int end = min(begin + segment_length, sweep.length);

  Gas window[stencil];
  UNROLL
  for (int k = 0; k < stencil; ++k) window[k] = gas_of(sweep.load(first, begin + k - halo));
  State ahead = sweep.load(first, begin + halo);  // Loaded a cell early, to hide the latency.
  State face = face_flux(window);

#pragma unroll 1
  for (int position = begin; position < end; ++position) {
    const State entering = ahead;
    if (position + 1 < end) ahead = sweep.load(first, position + halo + 1);
    UNROLL
    for (int k = 1; k < stencil; ++k) window[k - 1] = window[k];
    window[stencil - 1] = gas_of(entering);
    // The flux out of the last cell flows into this one. Using it up first frees its registers.
    const State filled = advanced(window[halo - 1].state, face, State{});
    face = face_flux(window);
    sweep.store(first, position, advanced(filled, State{}, face));
  }
}

/// Short segments fill the GPU, but each must first read a window. This weighs one against the
/// other.
int best_segment_length(const Sweep& sweep, int blocks_at_once) {
  const int blocks = divide_up(sweep.pencils, block_size);
  const auto cost = [&](int length) {
    return divide_up(blocks * divide_up(sweep.length, length), blocks_at_once) * (length + stencil);
  };
  int best = sweep.length;
  for (int segments = 2; segments <= 64; ++segments) {
    const int length = divide_up(sweep.length, segments);
    if (cost(length) < cost(best)) best = length;
  }
  return best;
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

/// Along x, the window lies across a warp and is read by shuffles. The pencils and their halos are
/// laid end to end as one row of slots, so that warps stay full whatever the length.
__global__ void __launch_bounds__(block_size, min_blocks) sweep_shuffling(Sweep sweep) {
  constexpr int updated_lanes = warp_size - stencil;
  const int padded_length = sweep.length + stencil;
  const int slots = sweep.pencils * padded_length;
  const int leap = grid_threads() / warp_size * updated_lanes;
  const auto first_of = [&](int slot) { return slot / padded_length * sweep.length; };
  const auto position_of = [&](int slot) { return slot % padded_length - halo; };
  const auto load = [&](int slot) {
    slot = min(slot, slots - 1);
    return sweep.load(first_of(slot), position_of(slot));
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

    const int position = position_of(slot);
    const bool has_window = lane() >= halo && lane() < warp_size - halo;
    if (has_window && slot < slots && position >= 0 && position < sweep.length) {
      sweep.store(first_of(slot), position, advanced(own.state, in, out));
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
      } else {
        const int segment_length = best_segment_length(sweep, marching_blocks);
        const dim3 grid(blocks_for(sweep.pencils, block_size),
                        blocks_for(sweep.length, segment_length));
        sweep_marching<<<grid, block_size>>>(sweep, segment_length);
        check_launch("sweep_marching");
      }
    });
  });
}

}  // namespace workloads::flux
