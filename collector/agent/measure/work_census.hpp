#pragma once

#include "collector/agent/interpose/layer.hpp"
#include "collector/agent/spool_writer.hpp"

namespace warpwise::agent {

// Counts the GPU work that passes. A trace with more shows that some took another way.
class WorkCensus final : public Unit {
 public:
  CUresult intercept(const DriverCall& call) noexcept override {
    const CUresult status = call.proceed();
    if (status == CUDA_SUCCESS && call.is_gpu_work() && call.role() != CallRole::graph &&
        !call.is_captured()) {
      (call.is_launch() ? launches_ : transfers_).fetch_add(1, std::memory_order_relaxed);
    }
    return status;
  }

  void finish() override {
    thread_log().add(spool::Census{launches_.exchange(0), transfers_.exchange(0)});
  }

 private:
  std::atomic<std::int64_t> launches_ = 0;
  std::atomic<std::int64_t> transfers_ = 0;
};

}  // namespace warpwise::agent
