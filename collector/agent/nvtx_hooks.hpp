#pragma once

#include <cstdint>
#include <string_view>

#include "collector/store/kinds.hpp"

struct CUstream_st;

namespace warpwise::agent {

// The text of a domain stays at one address for good.
class NvtxListener {
 public:
  virtual ~NvtxListener() = default;

  // `id` is 0 but for RangeKind::process.
  virtual void start(RangeKind kind, std::uint64_t id, std::string_view domain,
                     std::string_view name, std::uint32_t color) = 0;

  // An `id` of 0 pops the thread's innermost range in the domain.
  virtual void end(std::uint64_t id, std::string_view domain) = 0;

  virtual void name_thread(std::int32_t, std::string_view) {}
  virtual void name_stream(CUstream_st*, std::string_view) {}
};

using NvtxExportTableGetter = const void* (*)(std::uint32_t id);

// Takes over one copy of NVTX; every library that uses it has its own. Needs no CUDA.
// All copies share the last listener, which must never be destroyed.
bool hook_nvtx(NvtxExportTableGetter get_table, NvtxListener& listener);

}  // namespace warpwise::agent
