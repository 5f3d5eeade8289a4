#pragma once

#include "analysis/replay/rebuilt_run.hpp"

namespace warpwise {

// Explains the time between a thread's calls: it waited for another thread, a framework prepared
// the call, or the program's own code ran.
void find_host_time(const Trace& trace, const Costs& costs, RebuiltRun& run);

}  // namespace warpwise
