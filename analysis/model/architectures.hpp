#pragma once

#include <algorithm>
#include <array>

#include "collector/store/device_limits.hpp"

namespace warpwise {

// What all GPUs of an architecture, such as 90, have in each multiprocessor. Zeros for one that is
// not known here.
inline DeviceLimits limits_of_architecture(int architecture) {
  struct Row {
    int architecture, threads, blocks, shared_kib;
  };
  constexpr std::array<Row, 20> rows{
      {{50, 2048, 32, 64},   {52, 2048, 32, 96},   {53, 2048, 32, 64},   {60, 2048, 32, 64},
       {61, 2048, 32, 96},   {62, 2048, 32, 64},   {70, 2048, 32, 96},   {72, 2048, 32, 96},
       {75, 1024, 16, 64},   {80, 2048, 32, 164},  {86, 1536, 16, 100},  {87, 1536, 16, 164},
       {89, 1536, 24, 100},  {90, 2048, 32, 228},  {100, 2048, 32, 228}, {101, 1536, 24, 228},
       {103, 2048, 32, 228}, {110, 1536, 24, 228}, {120, 1536, 24, 100}, {121, 1536, 24, 100}}};
  const auto* row = std::ranges::find(rows, architecture, &Row::architecture);
  if (row == rows.end()) return {};
  return {.compute_major = architecture / 10,
          .compute_minor = architecture % 10,
          .warp_size = 32,
          .threads_per_sm = row->threads,
          .blocks_per_sm = row->blocks,
          .registers_per_sm = 64 << 10,
          .shared_bytes_per_sm = row->shared_kib << 10};
}

}  // namespace warpwise
