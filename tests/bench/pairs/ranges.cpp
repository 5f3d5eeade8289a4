// NVTX for Fortran, which cannot use its headers.
#include <nvtx3/nvToolsExt.h>

extern "C" void push_range(const char* name) {
  nvtxRangePushA(name);
}

extern "C" void pop_range() {
  nvtxRangePop();
}
