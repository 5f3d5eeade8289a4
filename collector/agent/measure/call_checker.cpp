#include "collector/agent/measure/call_checker.hpp"

#include "collector/agent/driver.hpp"
#include "collector/agent/spool_writer.hpp"
#include "collector/spool/vital_calls.hpp"

namespace warpwise::agent {

CUresult CallChecker::intercept(const DriverCall& call) noexcept {
  const CUresult status = call.proceed();
  // "Not ready" answers a query, and static destructors often run after the driver has gone.
  if (status == CUDA_SUCCESS || status == CUDA_ERROR_NOT_READY ||
      status == CUDA_ERROR_DEINITIALIZED) {
    return status;
  }
  if (!spool::failure_spoils_run(call.name())) return status;
  shielded([&] {
    const std::lock_guard lock(mutex_);
    if (!reported_.emplace(call.name(), status).second) return;
    thread_log().add(spool::FailedCall{intern(call.name())}, driver_error_name(status));
    flush_spool();
  });
  return status;
}

}  // namespace warpwise::agent
