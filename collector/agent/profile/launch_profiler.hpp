#pragma once

#include <cuda.h>

#include <functional>

#include "collector/spool/format.hpp"

namespace warpwise::agent {

// Measures a launch that the calling thread is about to make, and spools the outcome. A kernel that
// does not end cannot be stopped, so that ends the process. So does one that uses the device heap:
// restoring memory breaks the allocator, so its runs cannot be undone.
void profile_launch(const spool::WantedLaunch& wanted, bool uses_heap, CUcontext context,
                    std::function<CUresult()> launch);

// Every call of the program to the driver passes these. They hold it while a launch is measured,
// since its work would be counted too, and then undone.
void enter_call();
void leave_call();

// Whether this thread makes the profiler's own calls.
bool is_profiling();

}  // namespace warpwise::agent
