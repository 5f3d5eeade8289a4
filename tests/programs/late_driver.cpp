// Opens an NVTX range before it loads the driver, as a program on the static runtime may.
#include <cuda.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): it names a function.
#define CALL(function, ...) \
  reinterpret_cast<decltype(&function)>(dlsym(driver, #function))(__VA_ARGS__)

int main() {
  nvtxRangePushA("work");
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  CUcontext context = nullptr;
  CUdeviceptr memory = 0;
  CALL(cuInit, 0);
  CALL(cuDevicePrimaryCtxRetain, &context, 0);
  CALL(cuCtxSetCurrent, context);
  CALL(cuMemAlloc_v2, &memory, 4);
  for (int i = 0; i < 1000; ++i) CALL(cuMemsetD32Async, memory, 0, 1, nullptr);
  nvtxRangePop();
  return CALL(cuStreamSynchronize, nullptr);
}
