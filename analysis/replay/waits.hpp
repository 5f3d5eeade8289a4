#pragma once

#include "analysis/replay/rebuilt_run.hpp"

namespace warpwise {

// Sets what each step waits for, and when it hands over its tasks. Where the trace does not say,
// the times do.
void find_waits(const Trace& trace, const Costs& costs, RebuiltRun& run);

// Up to this size the driver takes a pageable upload along with the call, and pinning gains
// nothing.
inline constexpr std::int64_t inlined_copy_bytes = 64 << 10;

}  // namespace warpwise
