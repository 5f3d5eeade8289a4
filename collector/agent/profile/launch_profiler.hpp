#pragma once

#include <cuda.h>

#include <functional>

#include "collector/spool/format.hpp"

namespace warpwise::agent {

// One that the calling thread is about to make.
struct HeldLaunch {
  CUcontext context;
  std::function<KernelNeeds()> load;  // Makes the driver load its code, if it has not yet.
  std::function<CUresult()> launch;
};

// Measures it, and spools the outcome. A kernel that does not end cannot be stopped, so that ends
// the process. So does one that uses the device heap: restoring memory breaks the allocator, so its
// runs cannot be undone.
void profile_launch(const spool::WantedLaunch& wanted, const HeldLaunch& held);

// Every call of the program to the driver passes these. They hold it while a launch is measured,
// since its work would be counted too, and then undone.
void enter_call();
void leave_call();

// Whether this thread makes the profiler's own calls.
bool is_profiling();

}  // namespace warpwise::agent
