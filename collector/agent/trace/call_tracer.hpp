#pragma once

namespace warpwise::agent {

// Records runtime and driver calls through CUPTI's callbacks. False, with a notice, if refused.
bool trace_calls();

}  // namespace warpwise::agent
