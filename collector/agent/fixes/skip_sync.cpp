// Skips each sync that the host does not need.
#include "collector/agent/fixes/deferred_waits.hpp"
#include "collector/agent/fixes/fix.hpp"

namespace warpwise::agent {
namespace {

class SkipSync final : public Fix {
 public:
  explicit SkipSync(DeferredWaits& waits) : Fix(BinaryFix::skip_sync), waits_(waits) {}

  CUresult intercept(const DriverCall& call) noexcept override {
    const CallRole role = call.role();
    const bool is_sync = role == CallRole::sync_context || role == CallRole::sync_stream ||
                         role == CallRole::sync_event;
    if (!is_sync || !call.is_from_program()) return call.proceed();
    if (const char* need = waits_.put_off(call)) {
      if (*need != 0) explain(need);
      return call.proceed();
    }
    count_changed();
    return CUDA_SUCCESS;
  }

 private:
  DeferredWaits& waits_;
};

}  // namespace

std::unique_ptr<Unit> make_skip_sync(DeferredWaits& waits) {
  return std::make_unique<SkipSync>(waits);
}

}  // namespace warpwise::agent
