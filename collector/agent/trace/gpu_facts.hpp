// What activity records leave out, asked of the driver once for each device and kernel.
#pragma once

#include <cuda.h>

namespace warpwise::agent {

void describe_device(CUdevice device);

// `handle` is a CUfunction or a CUkernel; `symbol` may be null. Cheap after the first time.
void describe_function(void* handle, const char* symbol);

void describe_graph_functions(CUgraph graph);

// Handles can be reused once their module is unloaded.
void forget_functions();

}  // namespace warpwise::agent
