#pragma once

#include <cuda_runtime.h>

#include <stdexcept>

/// Throws if a CUDA call fails, quoting the call.
#define CUDA_CHECK(call) ::workloads::check_status((call), #call)

namespace workloads {

/// The rung is sound, but this GPU cannot run it at this size.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws `Unsupported` unless `condition` holds.
void require(bool condition, const char* reason);

void check_status(cudaError_t status, const char* call);

/// Throws if the launch just made was refused.
void check_launch(const char* kernel);

}  // namespace workloads
