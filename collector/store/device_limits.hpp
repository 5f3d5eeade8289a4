#pragma once

#include <cstdint>

namespace warpwise {

// What the driver reports of a GPU. Zero means unknown.
struct DeviceLimits {
  std::int64_t memory_bytes = 0;
  std::int32_t compute_major = 0;
  std::int32_t compute_minor = 0;
  std::int32_t sm_count = 0;
  std::int32_t warp_size = 0;
  std::int32_t threads_per_sm = 0;
  std::int32_t blocks_per_sm = 0;
  std::int32_t registers_per_sm = 0;
  std::int32_t shared_bytes_per_sm = 0;
  std::int32_t threads_per_block = 0;
  std::int32_t shared_bytes_per_block = 0;
  std::int32_t shared_bytes_per_block_opt_in = 0;
  std::int32_t l2_bytes = 0;
  std::int32_t copy_engines = 0;
  std::int32_t clock_khz = 0;
  std::int32_t memory_clock_khz = 0;
  std::int32_t memory_bus_bits = 0;
  std::int32_t fp32_per_fp64 = 0;
};

}  // namespace warpwise
