#include "workloads/common/errors.hpp"

#include <fmt/format.h>

namespace workloads {

void require(bool condition, const char* reason) {
  if (!condition) throw Unsupported(reason);
}

void check_status(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  const auto message =
      fmt::format("{} failed: {} ({})", call, cudaGetErrorString(status), cudaGetErrorName(status));
  if (status == cudaErrorMemoryAllocation) throw Unsupported(message);
  throw std::runtime_error(message);
}

void check_launch(const char* kernel) {
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
    check_status(status, fmt::format("the launch of {}", kernel).c_str());
  }
}

}  // namespace workloads
