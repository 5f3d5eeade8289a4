#pragma once

namespace warpwise::agent {

// Records what the GPU and the driver do, through CUPTI's activity buffers, until the process
// exits.
void trace_activities();

// Turns on what CUPTI refuses while cuInit is still running. Cheap after the first time.
void after_driver_start();

}  // namespace warpwise::agent
