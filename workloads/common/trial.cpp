#include "workloads/common/trial.hpp"

#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <chrono>

#include "workloads/common/errors.hpp"

namespace workloads {
namespace {

constexpr int exit_skipped = 77;  // As in Automake and CTest.

void enter_range(const char* name) {
  nvtxRangePop();
  nvtxRangePushA(name);
}

}  // namespace

int run_workload(void (*body)(int, char**), int argc, char** argv) {
  int status = 0;
  nvtxRangePushA("setup");
  try {
    body(argc, argv);
  } catch (const Unsupported& reason) {
    fmt::print(stderr, "skipped: {}\n", reason.what());
    status = exit_skipped;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    status = 1;
  }
  nvtxRangePop();
  return status;
}

void Trial::measure(const std::function<void(int)>& work) {
  reset();
  work(std::min(warm_up_count, count));
  CUDA_CHECK(cudaDeviceSynchronize());
  reset();
  CUDA_CHECK(cudaDeviceSynchronize());

  enter_range("solve");
  const auto start = std::chrono::steady_clock::now();
  work(count);
  CUDA_CHECK(cudaDeviceSynchronize());
  seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  enter_range("check");

  fmt::print(stderr, "solve: {:.3f} ms\n", seconds * 1e3);
}

}  // namespace workloads
