#pragma once

#include "collector/agent/nvtx_hooks.hpp"

namespace warpwise::agent {

// Writes every range, mark and name to the spool.
NvtxListener& nvtx_tracer();

}  // namespace warpwise::agent
