// A kernel's blocks leave most of each multiprocessor's threads unused, however many there are.
#include <algorithm>

#include "analysis/model/units.hpp"
#include "analysis/rules/kernel_bound.hpp"

namespace warpwise {
namespace {

constexpr double low_occupancy = 0.25;

// Few kernels gain from more than this.
constexpr double enough_occupancy = 0.5;

// A kernel with more keeps its data in registers on purpose, as tuned matrix kernels do. Taking
// them away makes it spill.
constexpr int most_plain_registers = 72;

double occupancy(const Trace& trace, const Shape& shape, const Device& device) {
  return residency(trace, shape, device).threads_per_sm / device.threads_per_sm;
}

}  // namespace

Verdict find_low_occupancy(const Replay& replay, AdviceText& text) {
  const Trace& trace = replay.trace();
  const auto headroom = [&](const Shape& shape, const Device& device) {
    const bool is_limited =
        residency(trace, shape, device).fill() >= 1 || block_threads(shape) < device.warp_size;
    const double share = occupancy(trace, shape, device);
    const bool is_tuned = trace[shape.function].registers > most_plain_registers &&
                          block_threads(shape) >= device.warp_size;
    // A grid that leaves multiprocessors empty is another rule's matter.
    return is_limited && !is_tuned && share <= low_occupancy &&
                   grid_blocks(shape) * 2 > device.sm_count
               ? enough_occupancy / share
               : 1;
  };
  return bound_kernels(replay, text, headroom, [&](const Shape& shape, const Device& device) {
    const Function& function = trace[shape.function];
    const std::int64_t shared =
        std::int64_t{function.static_shared_bytes} + shape.dynamic_shared_bytes;
    text.set("occupancy", format_share(occupancy(trace, shape, device)))
        .set(
            "resident",
            format_count(static_cast<std::int64_t>(residency(trace, shape, device).threads_per_sm)))
        .set("room", format_count(device.threads_per_sm))
        .set("shared", format_bytes(shared))
        .set("registers", format_count(function.registers));
    const bool by_shared = block_threads(shape) >= device.warp_size &&
                           ratio(device.shared_bytes_per_sm, shared) * block_threads(shape) <
                               enough_occupancy * device.threads_per_sm &&
                           shared > 0;
    return by_shared ? "shared" : "block";
  });
}

}  // namespace warpwise
