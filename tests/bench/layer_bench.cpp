// Launches through the layer and past it by turns, since two processes differ by more than it adds.
#include <cuda.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <cstdio>
#include <vector>

#include "analysis/model/quantile.hpp"

namespace {

constexpr const char* empty_kernel = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry empty() { ret; })";

// Few enough that the driver's queue never fills, so that only the host's time counts.
constexpr int launches = 200;
constexpr int rounds = 500;

double time_launches(decltype(&cuLaunchKernel) launch, CUfunction kernel) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; ++i) launch(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return cuCtxSynchronize() == CUDA_SUCCESS ? time.count() / launches : 0;
}

}  // namespace

int main() {
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  cuModuleLoadData(&module, empty_kernel);
  if (cuModuleGetFunction(&kernel, module, "empty") != CUDA_SUCCESS) return 1;

  const auto system_dlsym =
      reinterpret_cast<decltype(&dlsym)>(dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.34"));
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto find_launch = [&](decltype(&dlsym) find) {
    return reinterpret_cast<decltype(&cuLaunchKernel)>(find(driver, "cuLaunchKernel"));
  };
  std::vector<double> bare;
  std::vector<double> added;
  nvtxRangePushA("solve");
  for (int round = 0; round < rounds; ++round) {
    bare.push_back(time_launches(find_launch(system_dlsym), kernel));
    added.push_back(time_launches(find_launch(dlsym), kernel) - bare.back());
  }
  nvtxRangePop();
  std::printf("%.0f ns added to a launch of %.0f ns\n", warpwise::quantile(added, 0.5),
              warpwise::quantile(bare, 0.5));
}
