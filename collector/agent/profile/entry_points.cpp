// The agent of a rerun for `--deep`: it waits for the launches that it was asked to measure.
#include <cupti.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <vector>

#include "collector/agent/nvtx_hooks.hpp"
#include "collector/agent/profile/launch_profiler.hpp"
#include "collector/agent/profile/profiling_api.hpp"
#include "collector/agent/spool_writer.hpp"
#include "collector/binary/api_names.hpp"
#include "collector/binary/cubin.hpp"
#include "collector/launch/mapped_file.hpp"
#include "collector/spool/decode.hpp"

namespace warpwise::agent {

const char* const spool_variable = spool::agent_folder_variable;

namespace {

const char* const request_folder = setting_at_load(spool::request_variable);

struct Awaited {
  spool::WantedLaunch wanted;
  std::string symbol;
  std::int64_t seen = 0;
  KernelNeeds needs = {};
};

std::vector<Awaited>& awaited() {
  static auto* const launches = new std::vector<Awaited>;  // Launches go on during exit.
  return *launches;
}

std::mutex needs_mutex;

// Other modules that arrive while we measure are CUPTI's patched copies.
thread_local bool is_loading_kernel = false;

std::filesystem::path requested(const std::string& name) {
  return std::filesystem::path(request_folder) / name;
}

// Of several processes that make a launch, the first to get there measures it.
bool claim(const spool::WantedLaunch& wanted) {
  return mkdir(requested(fmt::format("{}.taken", wanted.id)).c_str(), 0700) == 0;
}

// The driver loads a module as late as it can, which may be inside the launch that is held.
KernelNeeds load(const Awaited& kernel, CUfunction handle) {
  is_loading_kernel = true;
  if (CUfunction function = nullptr;
      driver().function_of_kernel(&function, reinterpret_cast<CUkernel>(handle)) == CUDA_SUCCESS)
    handle = function;
  int registers = 0;
  driver().function_attribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, handle);
  is_loading_kernel = false;
  const std::lock_guard lock(needs_mutex);
  return kernel.needs;
}

void on_launch(const CUpti_CallbackData& data, const CUlaunchConfig& config, CUfunction function,
               const std::function<CUresult()>& launch) {
  if (data.symbolName == nullptr) return;
  const std::array shape{config.gridDimX,  config.gridDimY,  config.gridDimZ,
                         config.blockDimX, config.blockDimY, config.blockDimZ};
  const bool is_per_thread = std::string_view(data.functionName).ends_with("_ptsz");
  CUstream default_stream = is_per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  for (Awaited& one : awaited()) {
    if (one.wanted.shape != shape || one.symbol != data.symbolName ||
        is_capturing(config.hStream != nullptr ? config.hStream : default_stream) ||
        std::atomic_ref(one.seen)++ != one.wanted.ordinal || !claim(one.wanted))
      continue;
    // Two threads must not wait for each other to leave their calls.
    static std::mutex one_at_a_time;
    leave_call();
    const std::lock_guard lock(one_at_a_time);
    enter_call();
    profile_launch(one.wanted, {data.context, [&] { return load(one, function); }, launch});
  }
}

template <class Parameters>
CUlaunchConfig config_of(const Parameters& launch) {
  return {launch.gridDimX,  launch.gridDimY,  launch.gridDimZ,       launch.blockDimX,
          launch.blockDimY, launch.blockDimZ, launch.sharedMemBytes, launch.hStream};
}

void on_call(const CUpti_CallbackData& data) {
  const std::string_view name = name_as_written(data.functionName);
  const auto launch_with = [&](CUlaunchConfig config, CUfunction function, void** arguments,
                               void** extra) {
    on_launch(data, config, function, [=]() mutable {
      config.hStream = nullptr;
      return driver().launch(&config, function, arguments, extra);
    });
  };
  if (name == "cuLaunchKernel") {
    const auto& call = *static_cast<const cuLaunchKernel_params*>(data.functionParams);
    launch_with(config_of(call), call.f, call.kernelParams, call.extra);
  } else if (name == "cuLaunchKernelEx") {
    const auto& call = *static_cast<const cuLaunchKernelEx_params*>(data.functionParams);
    launch_with(*call.config, call.f, call.kernelParams, call.extra);
  } else if (name == "cuLaunchCooperativeKernel") {
    const auto& call = *static_cast<const cuLaunchCooperativeKernel_params*>(data.functionParams);
    CUlaunchAttribute cooperative{CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
    cooperative.value.cooperative = 1;
    CUlaunchConfig config = config_of(call);
    config.attrs = &cooperative;
    config.numAttrs = 1;
    launch_with(config, call.f, call.kernelParams, nullptr);
  }
}

// The driver keeps no copy that could be asked for later.
void take_machine_code(std::string_view cubin) {
  const auto is_inside = [&](const Awaited& one) {
    return memmem(cubin.data(), cubin.size(), one.symbol.data(), one.symbol.size()) != nullptr;
  };
  if (std::ranges::none_of(awaited(), is_inside)) return;
  const std::map<std::string_view, KernelNeeds> needs = kernel_needs(cubin);
  for (Awaited& one : awaited()) {
    const std::lock_guard lock(needs_mutex);
    if (needs.contains(one.symbol)) one.needs = needs.at(one.symbol);
  }
  CUpti_GetCubinCrcParams asked{CUpti_GetCubinCrcParamsSize, cubin.size(), cubin.data()};
  if (cupti()->cubin_checksum(&asked) != CUPTI_SUCCESS) return;
  // It is read as soon as it has its name.
  const std::filesystem::path partial = requested(fmt::format("{}.partial", gettid()));
  std::ofstream(partial) << cubin;
  std::error_code ignored;
  std::filesystem::rename(
      partial, requested(fmt::format("{}.cubin", static_cast<std::uint32_t>(asked.cubinCrc))),
      ignored);
}

void on_callback(void*, CUpti_CallbackDomain domain, CUpti_CallbackId, const void* data) {
  const bool is_kernel_module = is_loading_kernel && domain == CUPTI_CB_DOMAIN_RESOURCE;
  if (cupti() == nullptr || (is_profiling() && !is_kernel_module)) return;
  shielded([&] {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      const auto& module = *static_cast<const CUpti_ModuleResourceData*>(
          static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
      if (module.pCubin != nullptr) take_machine_code({module.pCubin, module.cubinSize});
      return;
    }
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    if (call.callbackSite == CUPTI_API_EXIT) return leave_call();
    enter_call();
    on_call(call);
  });
}

void start() {
  int driver_version = 0;
  driver().version(&driver_version);
  if (!load_cupti(driver_version)) return;
  const auto await = [](const spool::WantedLaunch& wanted, std::string_view symbol) {
    awaited().push_back({wanted, std::string(symbol)});
  };
  spool::decode(MappedFile(requested(spool::request_file)).bytes(), await);
  CUpti_SubscriberHandle subscriber = nullptr;
  if (cupti()->subscribe(&subscriber, on_callback, nullptr) != CUPTI_SUCCESS) return;
  cupti()->enable_domain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  cupti()->enable_callback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                           CUPTI_CBID_RESOURCE_MODULE_LOADED);
}

}  // namespace
}  // namespace warpwise::agent

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  using namespace warpwise::agent;
  if (spool_wanted() && request_folder != nullptr && cupti() == nullptr) shielded(start);
  return 1;
}

// Ranges matter only to a job that is to be stopped early.
// NOLINTNEXTLINE(readability-identifier-naming): NVTX's name.
extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    warpwise::agent::NvtxExportTableGetter get_table) {
  using namespace warpwise::agent;
  static auto* const deaf = new NvtxListener;
  return chosen_range != nullptr && hook_nvtx(get_table, *deaf) ? 1 : 0;
}
