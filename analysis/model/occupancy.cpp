#include "analysis/model/occupancy.hpp"

#include <algorithm>
#include <cmath>

namespace warpwise {

Residency residency(const Trace& trace, const Shape& shape, const DeviceLimits& device) {
  const double blocks = grid_blocks(shape);
  const double threads = block_threads(shape);
  if (device.sm_count <= 0 || device.warp_size <= 0 || device.threads_per_sm <= 0 || blocks <= 0 ||
      threads <= 0)
    return {};

  const Function& function = trace[shape.function];
  const double lanes = std::ceil(threads / device.warp_size) * device.warp_size;
  double room = device.threads_per_sm;
  const auto limit_by = [&](double available, double needed) {
    if (available > 0 && needed > 0) room = std::min(room, std::floor(available / needed));
  };
  limit_by(device.blocks_per_sm, 1);
  limit_by(device.threads_per_sm, lanes);
  limit_by(device.registers_per_sm, lanes * function.registers);
  limit_by(device.shared_bytes_per_sm,
           double(function.static_shared_bytes) + shape.dynamic_shared_bytes);
  room = std::max(room, 1.0);
  return {threads * std::min(room, std::ceil(blocks / device.sm_count)),
          blocks / (room * device.sm_count)};
}

}  // namespace warpwise
