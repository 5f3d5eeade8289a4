#include "collector/agent/trace/call_tracer.hpp"

#include <fmt/format.h>

#include <array>
#include <set>
#include <utility>

#include "collector/agent/cupti.hpp"
#include "collector/agent/spool_writer.hpp"
#include "collector/agent/trace/activity_tracer.hpp"
#include "collector/agent/trace/call_effects.hpp"
#include "collector/agent/trace/call_origin.hpp"
#include "collector/agent/trace/capture_window.hpp"
#include "collector/agent/trace/failure_facts.hpp"
#include "collector/agent/trace/gpu_facts.hpp"

namespace warpwise::agent {
namespace {

// Callback ids only grow; a CUPTI newer than our headers has more of them.
constexpr CUpti_CallbackId most_callbacks = 2048;

// CUPTI_CB_DOMAIN_STATE and its fatal error, which older headers lack.
constexpr auto state_domain = static_cast<CUpti_CallbackDomain>(6);
constexpr CUpti_CallbackId fatal_error = 1;

std::array<Api, most_callbacks> runtime_apis;
std::array<Api, most_callbacks> driver_apis;

CUpti_SubscriberHandle subscriber = nullptr;
std::atomic<std::uint32_t> subscriptions;
std::atomic<bool> is_subscribed_late;
std::atomic<std::uint32_t> window_with_calls;

// Only the outermost call is recorded: it is the one that the user wrote.
struct ThreadCalls {
  std::uint32_t subscription;  // The end of a call can fall after CUPTI has left.
  int depth;
  std::uint32_t window;  // In which the call began.
  spool::Call call;
  CUcontext created_context;
};
thread_local ThreadCalls this_thread{};

spool::TextId error_name(CUpti_CallbackDomain domain, int code) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) return intern(driver_error_name(code));
  const std::string_view name = runtime_error_name(code);
  return name.empty() ? intern(fmt::format("error {}", code)) : intern(name);
}

// The driver cannot be asked anything while it is still creating the context.
void describe_context(CUcontext context, std::uint32_t correlation) {
  spool::Context record{0, 0, correlation};
  if (cupti()->context_id(context, &record.id) == CUPTI_SUCCESS &&
      cupti()->device_id(context, &record.device) == CUPTI_SUCCESS) {
    describe_device(static_cast<CUdevice>(record.device));
    thread_log().add(record);
  }
}

// What a late start has missed, as each thread comes to use it.
void describe_earlier_objects(const Api& api, const CUpti_CallbackData& data) {
  if (data.context == nullptr) return;
  auto& described = per_thread<std::set<std::pair<std::uint32_t, bool>>>();
  if (!described.emplace(data.contextUid, api.per_thread_default).second) return;
  describe_context(data.context, 0);
  if (api.per_thread_default)
    thread_log().add(spool::OwnStream{cupti()->stream_number(data.context, nullptr, true)});
}

void enter(const Api& api, const CUpti_CallbackData& data) {
  ThreadCalls& thread = this_thread;
  if (thread.subscription != subscriptions) thread = {subscriptions, 0, 0, {}, nullptr};
  if (thread.depth++ > 0) return;
  thread.window = is_recording() ? window_number() : 0;
  if (thread.window == 0) return;
  const bool is_first = is_subscribed_late && window_with_calls != thread.window &&
                        window_with_calls.exchange(thread.window) != thread.window;
  const spool::Time arrival = is_first ? spool::now() : 0;
  after_driver_start();
  if (is_subscribed_late) describe_earlier_objects(api, data);
  thread.call = {0, 0, 0, data.correlationId, api.name, 0, capture_origin(), false};
  thread.call.start = spool::now();
  if (is_first) thread_log().add(spool::SlowStart{thread.call.start - arrival});
}

void record(CUpti_CallbackDomain domain, const Api& api, const CUpti_CallbackData& data,
            int status) {
  ThreadCalls& thread = this_thread;
  const bool outermost = thread.depth == 1;
  if (outermost) thread.call.end = spool::now();
  if (status == 0 && api.role != ApiRole::plain) record_effects(api, data, thread.call);
  // "Not ready" answers a query; the runtime gives it the same number.
  const bool failed = status != 0 && status != CUDA_ERROR_NOT_READY;
  if (failed) describe_failure(api.role, data, status, thread.call.correlation);
  if (!outermost) return;
  if (failed) thread.call.error = error_name(domain, status);
  thread.call.awaits_kernel = thread.call.awaits_kernel && is_recording();
  ThreadLog& log = thread_log();
  thread.call.tid = log.tid();
  log.add(thread.call);
  // The program may abort over it.
  if (failed && per_thread<std::set<spool::TextId>>().insert(thread.call.error).second)
    flush_spool();
  if (thread.created_context != nullptr)
    describe_context(std::exchange(thread.created_context, nullptr), thread.call.correlation);
}

void leave(CUpti_CallbackDomain domain, const Api& api, const CUpti_CallbackData& data) {
  ThreadCalls& thread = this_thread;
  if (thread.depth == 0 || thread.subscription != subscriptions) return;  // It began unseen.
  const int* result = static_cast<const int*>(data.functionReturnValue);
  const int status = result == nullptr ? 0 : *result;
  // The depth falls last, so that our own questions to the driver are not recorded.
  if (thread.window != 0 && thread.window == window_number())
    shielded([&] { record(domain, api, data, status); });
  count_captures(api.role, status == 0);
  if (--thread.depth == 0) on_call_end();
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) forget_functions();
  if (!is_recording()) return;
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) this_thread.created_context = data.context;
  if (id == CUPTI_CBID_RESOURCE_STREAM_CREATED) {
    thread_log().add(
        spool::RequestedStream{cupti()->stream_number(data.context, data.resourceHandle.stream)});
  }
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
    spool::ModuleLoad load{spool::now(), static_cast<std::int64_t>(module.cubinSize),
                           this_thread.depth > 0 ? this_thread.call.correlation : 0, 0};
    if (cupti()->context_id(data.context, &load.context) == CUPTI_SUCCESS) thread_log().add(load);
    if (module.pCubin != nullptr) describe_machine_code({module.pCubin, module.cubinSize});
  }
}

void on_callback(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (cupti() == nullptr) return;
  shielded([&] {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    } else if (domain == state_domain) {
      notify(fmt::format("CUPTI stopped tracing part-way with {}; the rest of the run is missing.",
                         cupti()->describe(*static_cast<const CUptiResult*>(data))));
    } else if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API) {
      const Api& api = (domain == CUPTI_CB_DOMAIN_RUNTIME_API ? runtime_apis : driver_apis).at(id);
      const auto& call = *static_cast<const CUpti_CallbackData*>(data);
      // Another profiler in the process may turn on callbacks that we left off.
      if (api.role == ApiRole::ignored) return;
      call.callbackSite == CUPTI_API_ENTER ? enter(api, call) : leave(domain, api, call);
    }
  });
}

void enable_apis(CUpti_CallbackDomain domain, std::array<Api, most_callbacks>& apis) {
  for (CUpti_CallbackId id = 1; id < most_callbacks; ++id) {
    const char* full_name = nullptr;
    if (cupti()->callback_name(domain, id, &full_name) != CUPTI_SUCCESS || !full_name) continue;
    const std::string_view name = name_as_written(full_name);
    if (const ApiRole role = role_of(name); role != ApiRole::ignored) {
      apis[id] = {intern(name), role, std::string_view(full_name).contains("_ptsz")};
      cupti()->enable_callback(1, subscriber, domain, id);
    }
  }
}

}  // namespace

bool trace_calls(bool is_late) {
  ++subscriptions;
  is_subscribed_late = is_late;
  forget_functions();
  const CUptiResult result = cupti()->subscribe(&subscriber, on_callback, nullptr);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    notify(
        "CUPTI is already in use in this process, so CUDA was not traced. Run the program "
        "without its other profiler, such as torch.profiler or Nsight.");
    return false;
  }
  if (result != CUPTI_SUCCESS) {
    notify(
        fmt::format("CUPTI refused to start ({}), so CUDA was not traced. Use the CUPTI of a "
                    "toolkit that supports this GPU and driver; `warpwise doctor` checks it.",
                    cupti()->describe(result)));
    return false;
  }
  enable_apis(CUPTI_CB_DOMAIN_RUNTIME_API, runtime_apis);
  enable_apis(CUPTI_CB_DOMAIN_DRIVER_API, driver_apis);
  for (const auto id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_STREAM_CREATED,
        CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    cupti()->enable_callback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  cupti()->enable_callback(1, subscriber, state_domain, fatal_error);
  return true;
}

void untrace_calls() {
  cupti()->unsubscribe(subscriber);
}

}  // namespace warpwise::agent
