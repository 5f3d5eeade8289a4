#pragma once

#include <cstddef>

namespace workloads::latency {

/// Cycles a load, when each load gives the address of the next and `footprint` bytes are visited.
double measure_load_latency(std::size_t footprint);

/// Bytes read a second with `warps` on each multiprocessor, whose threads each keep `loads` loads
/// of four bytes in flight. `loads` is 1, 4 or 16.
double measure_read_bandwidth(const float* values, int count, int warps, int loads);

}  // namespace workloads::latency
