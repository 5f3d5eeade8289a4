// What activity records leave out, asked of the driver once for each device and kernel.
#pragma once

#include <cuda.h>

#include "collector/spool/format.hpp"

namespace warpwise::agent {

void describe_device(CUdevice device);

// `handle` is a CUfunction or a CUkernel; `symbol` may be null. Cheap after the first time.
spool::TextId describe_function(void* handle, const char* symbol);

// Adds what the kernel needs and allows.
void describe_needs(void* handle, Demands& demands);

// Adds the stack and heap limits that held when a kernel was last launched for the first time.
void describe_limits(Demands& demands);

void describe_graph_functions(CUgraph graph);

// Handles can be reused once their module is unloaded.
void forget_functions();

}  // namespace warpwise::agent
