#pragma once

#include <cstdint>

namespace warpwise {

// What a failed launch or allocation asked for, and the limits at that moment. Zero means unknown.
struct Demands {
  std::int64_t grid_x = 0;
  std::int64_t grid_y = 0;
  std::int64_t grid_z = 0;
  std::int64_t block_x = 0;
  std::int64_t block_y = 0;
  std::int64_t block_z = 0;
  std::int64_t dynamic_shared_bytes = 0;
  std::int64_t allocation_bytes = 0;

  std::int32_t static_shared_bytes = 0;
  std::int32_t local_bytes = 0;
  std::int32_t registers = 0;
  std::int32_t thread_limit = 0;
  std::int32_t dynamic_shared_limit = 0;
  std::int64_t stack_limit = 0;
  std::int64_t heap_limit = 0;
  std::int64_t free_bytes = 0;
};

}  // namespace warpwise
