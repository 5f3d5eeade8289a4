#pragma once

#include <cstdint>

namespace warpwise::agent {

using NvtxExportTableGetter = const void* (*)(std::uint32_t id);

// Takes over one copy of NVTX; every library that uses it has its own. Needs no CUDA.
bool trace_nvtx(NvtxExportTableGetter get_table);

}  // namespace warpwise::agent
