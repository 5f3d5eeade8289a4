#include "collector/record/recorder.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <optional>

#include "collector/launch/driver_probe.hpp"
#include "collector/launch/installation.hpp"
#include "collector/launch/stop_request.hpp"
#include "collector/launch/temporary_folder.hpp"
#include "collector/launch/toolkit_search.hpp"
#include "collector/record/spool_follower.hpp"

namespace warpwise {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
namespace {

void inject_agent(Launch& launch, const fs::path& spool_folder) {
  const std::string agent = agent_library();
  const char* other_tools = std::getenv("ACC_PROFLIB");
  launch.environment["CUDA_INJECTION64_PATH"] = agent;
  launch.environment["NVTX_INJECTION64_PATH"] = agent;
  launch.environment["ACC_PROFLIB"] =
      other_tools ? fmt::format("{};{}", other_tools, agent) : agent;
  launch.environment[spool::agent_folder_variable] = spool_folder;
  launch.environment[spool::cupti_variable] = cupti_candidates(launch.command.front());
}

Run describe_run(const Launch& launch, const RecordOptions& options) {
  Run run;
  run.name = options.run_name;
  run.producer = fmt::format("warpwise {}", version());
  run.origin_unix_ns =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  std::vector<std::string> command = launch.command;
  if (options.anonymous) {
    for (std::string& argument : command) argument.erase(0, argument.rfind('/') + 1);
  } else {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    run.host = host.data();
    run.directory = launch.directory.empty() ? fs::current_path() : launch.directory;
  }
  run.command =
      nlohmann::json(command).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return run;
}

void explain_empty_trace(RunBuilder& builder) {
  const Trace& trace = builder.trace;
  if (trace.all<Call>().total() > 0 || !trace.all<Notice>().empty()) return;
  const DriverStatus driver = probe_driver();
  builder.add_notice(
      driver.fault.empty()
          ? "The program made no CUDA call. If it uses the GPU through another process, that one "
            "must inherit its environment."
          : fmt::format("No CUDA call was recorded. {}", driver.fault));
}

// Only of the GPUs that ran something.
void add_costs(RunBuilder& builder, const CostSource& costs_of) {
  Trace& trace = builder.trace;
  std::map<Id<Device>, int> driver_versions;
  for (const Stream& stream : trace.all<Stream>()) {
    const Context& context = trace[stream.context];
    driver_versions[context.device] = trace[context.process].driver_version;
  }
  for (const auto& [uuid, device] : builder.devices()) {
    if (!driver_versions.contains(device) ||
        trace.all<Kernel>().total() + trace.all<Copy>().total() == 0)
      continue;
    for (Cost cost : costs_of({uuid, driver_versions[device]})) {
      cost.device = device;
      trace.add(cost);
    }
  }
}

// A program may leave its GPU work to children that outlive it. Daemons are not waited for.
void follow(ChildProcess& child, SpoolFollower& spools, const std::function<bool()>& advance,
            const RecordOptions& options) {
  std::optional<std::chrono::steady_clock::time_point> announce_at;
  for (bool behind = false;; behind = advance()) {
    child.wait(behind ? 0ms : 20ms);
    if (!child.status()) continue;
    if (stop_signal() != 0 || !child.has_descendants() ||
        !(child.has_descendants_in_group() || spools.has_live_writer())) {
      break;
    }
    const auto now = std::chrono::steady_clock::now();
    if (!announce_at) announce_at = now + 2s;
    if (now > *announce_at) {
      options.tell(
          "The program has ended; waiting for the processes it left running (Ctrl-C stops)");
      announce_at = std::chrono::steady_clock::time_point::max();
    }
  }
}

}  // namespace

ExitStatus record_run(Launch launch, const RecordOptions& options, TraceWriter& writer) {
  std::optional<TemporaryFolder> spool_folder(std::in_place);
  inject_agent(launch, spool_folder->path());

  RunBuilder builder(spool::now(), options.anonymous);
  Run& run = builder.trace.run() = describe_run(options.as_asked.value_or(launch), options);
  SpoolFollower spools(spool_folder->path(), builder);
  const auto advance = [&] {
    const bool more = spools.advance();
    writer.drain_events(builder.trace);
    return more;
  };

  std::optional<ChildProcess> child(std::in_place, launch);
  try {
    follow(*child, spools, advance, options);
    run.duration = builder.since_origin(spool::now());
    while (advance()) {
    }
  } catch (const std::exception&) {
    spool_folder.reset();  // Without their folder, the agents stop writing.
    child->wait_for_exit();
    throw;
  }
  spools.finish();
  explain_empty_trace(builder);

  const ExitStatus status = *child->status();
  child.reset();  // Calibration has children of its own.
  if (options.costs_of && !status.signalled) add_costs(builder, options.costs_of);
  (status.signalled ? run.signal : run.exit_code) = status.number;
  run.complete =
      !status.signalled && std::ranges::all_of(builder.trace.all<Process>(), &Process::complete);
  writer.finish_run(builder.trace);
  return status;
}

}  // namespace warpwise
