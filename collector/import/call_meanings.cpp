#include "collector/import/call_meanings.hpp"

#include <algorithm>

namespace warpwise {
namespace {

constexpr int not_ready = 600;

struct Error {
  int status;
  std::string_view name;
  bool is_fault;
};

// Those that the rules tell apart. The driver and the runtime number them alike.
constexpr Error errors[] = {
    {1, "cudaErrorInvalidValue", false},         {2, "cudaErrorMemoryAllocation", false},
    {9, "cudaErrorInvalidConfiguration", false}, {209, "cudaErrorNoKernelImageForDevice", false},
    {700, "cudaErrorIllegalAddress", true},      {701, "cudaErrorLaunchOutOfResources", false},
    {702, "cudaErrorLaunchTimeout", true},       {710, "cudaErrorAssert", true},
    {715, "cudaErrorIllegalInstruction", true},  {716, "cudaErrorMisalignedAddress", true},
    {719, "cudaErrorLaunchFailure", true},       {720, "cudaErrorCooperativeLaunchTooLarge", false},
};

std::string_view without_prefix(std::string_view name) {
  return name.substr(is_runtime_call(name) ? 4 : name.starts_with("cu") ? 2 : name.size());
}

}  // namespace

bool is_launch(std::string_view name) {
  name = without_prefix(name);
  return (name.starts_with("Launch") && name != "LaunchHostFunc") || name == "GraphLaunch";
}

std::optional<SyncKind> sync_kind_of(std::string_view name) {
  name = without_prefix(name);
  if (name.starts_with("EventRecord")) return SyncKind::event_record;
  if (name == "StreamWaitEvent") return SyncKind::stream_wait;
  if (name == "EventSynchronize") return SyncKind::event;
  if (name == "StreamSynchronize") return SyncKind::stream;
  if (name == "DeviceSynchronize" || name == "CtxSynchronize" || name == "ThreadSynchronize")
    return SyncKind::context;
  return {};
}

std::string error_name(int status) {
  if (status == 0 || status == not_ready) return {};
  const Error* known = std::ranges::find(errors, status, &Error::status);
  return known != std::end(errors) ? std::string(known->name) : "error " + std::to_string(status);
}

std::optional<FailureKind> failure_kind_of(std::string_view name, std::string_view error) {
  const Error* known = std::ranges::find(errors, error, &Error::name);
  if (known != std::end(errors) && known->is_fault) return FailureKind::fault;
  if (is_launch(name)) return FailureKind::launch;
  return {};
}

}  // namespace warpwise
