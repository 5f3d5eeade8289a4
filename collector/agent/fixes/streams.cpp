// Gives each thread its own default stream, as nvcc's --default-stream per-thread does.
#include <map>
#include <string>

#include "collector/agent/fixes/fix.hpp"

namespace warpwise::agent {
namespace {

// For calls without a stream, which the driver has in a second form.
const Hook& per_thread_form(const DriverApi& api) {
  Hook& hook = per_thread<std::map<const DriverApi*, Hook>>()[&api];
  if (hook.api == nullptr) hook = hook_in_driver((std::string(api.symbol) + "_ptds").c_str());
  return hook;
}

class Streams final : public Fix {
 public:
  Streams() : Fix(BinaryFix::streams) { explain("Nothing ran in the legacy default stream."); }

  CUresult intercept(const DriverCall& call) noexcept override {
    if (!call.is_in_stream() || call.stream() != CU_STREAM_LEGACY) return call.proceed();
    count_changed();
    explain("");
    Arguments arguments = call.arguments();
    CUlaunchConfig config{};
    if (call.api().stream_argument != no_stream) {
      arguments[static_cast<std::size_t>(call.api().stream_argument)] = (Word)CU_STREAM_PER_THREAD;
    } else if (call.role() != CallRole::launch_ex) {
      return call.proceed_as(per_thread_form(call.api()), arguments);
    } else if (const auto* own = call.argument<const CUlaunchConfig*>(0)) {
      config = *own;
      config.hStream = CU_STREAM_PER_THREAD;
      arguments[0] = (Word)&config;
    }
    return call.proceed_with(arguments);
  }
};

}  // namespace

std::unique_ptr<Unit> make_streams() {
  return std::make_unique<Streams>();
}

}  // namespace warpwise::agent
