// Skips each sync that the host does not need.
#include "collector/agent/fixes/deferred_waits.hpp"
#include "collector/agent/fixes/fix.hpp"

namespace warpwise::agent {
namespace {

// Up to this size, the driver takes pageable data without waiting for the stream.
constexpr std::size_t largest_quick_upload = 64 << 10;

class SkipSync final : public Fix {
 public:
  explicit SkipSync(DeferredWaits& waits) : Fix(BinaryFix::skip_sync), waits_(waits) {}

  CUresult intercept(const DriverCall& call) noexcept override {
    if (!call.is_from_program()) return call.proceed();
    if (call.is_blocking_copy()) return pass_copy(call);
    if (!call.is_sync() || !put_off(call)) return call.proceed();
    count_changed();
    return CUDA_SUCCESS;
  }

 private:
  bool put_off(const DriverCall& wait) {
    const char* const need = waits_.put_off(wait);
    if (need != nullptr && *need != 0) explain(need);
    return need == nullptr;
  }

  // A blocking upload is a sync of its stream, and then an upload that need not be waited for.
  CUresult pass_copy(const DriverCall& call) {
    const std::optional<LinearCopy> copy = linear_copy_of(call);
    if (!copy || copy->bytes > largest_quick_upload || !is_pageable_upload(*copy) || !put_off(call))
      return call.proceed();
    const CUresult status =
        pass_down(own_calls().copy_to_device, copy->to, copy->from, copy->bytes, call.stream());
    if (status != CUDA_SUCCESS) return status;
    if (!put_off(call)) return pass_down(own_calls().sync_stream, call.stream());
    count_changed();
    return status;
  }

  DeferredWaits& waits_;
};

}  // namespace

std::unique_ptr<Unit> make_skip_sync(DeferredWaits& waits) {
  return std::make_unique<SkipSync>(waits);
}

}  // namespace warpwise::agent
