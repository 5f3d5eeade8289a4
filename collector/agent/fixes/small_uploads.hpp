#pragma once

#include <map>
#include <mutex>
#include <variant>

#include "collector/agent/interpose/call_data.hpp"

namespace warpwise::agent {

// Turns a small pageable upload, such as a region's arguments in OpenACC, into a kernel that
// carries the data among its own arguments. As a copy it would break a graph's chain of kernels.
class SmallUploads {
 public:
  // Of each successful call that allocates, frees or unloads.
  void observe(const DriverCall& call);

  std::optional<KernelLaunch> as_kernel(const DriverCall& call);

 private:
  struct Writer {
    int uploads = 0;
    CUfunction kernel = nullptr;
  };

  std::mutex mutex_;
  AddressRanges<std::monostate>
      allocations_;  // Not a module's constants, which no kernel may write.
  std::map<CUcontext, Writer> writers_;
};

}  // namespace warpwise::agent
