#include "collector/profile/profiled_run.hpp"

#include <fmt/format.h>

#include <fstream>
#include <ranges>

#include "collector/launch/installation.hpp"
#include "collector/launch/stop_request.hpp"
#include "collector/launch/temporary_folder.hpp"
#include "collector/launch/toolkit_search.hpp"
#include "collector/profile/profile_table.hpp"
#include "collector/spool/encode.hpp"
#include "collector/store/metrics.hpp"

namespace warpwise {

namespace {

const Context& context_of(const Trace& trace, const Kernel& kernel) {
  return trace[trace[kernel.stream].context];
}

std::string_view symbol_of(const Trace& trace, const Kernel& kernel) {
  return trace.text(trace[trace[kernel.shape].function].symbol);
}

std::array<unsigned, 6> dimensions_of(const Trace& trace, const Kernel& kernel) {
  const Shape& shape = trace[kernel.shape];
  return std::bit_cast<std::array<unsigned, 6>>(std::array{
      shape.grid_x, shape.grid_y, shape.grid_z, shape.block_x, shape.block_y, shape.block_z});
}

// Empty if there is none.
std::string_view obstacle_to(const Trace& trace, const Kernel& kernel) {
  if (is_nccl(trace, trace[kernel.shape]))
    return "it waits for other GPUs, and so cannot be run alone";
  if (kernel.graph != 0) return "it runs only inside a CUDA graph; record a run without the graph";
  if (!kernel.call) return "another kernel launches it";
  return {};
}

spool::WantedLaunch describe(const Trace& trace, Id<Kernel> id) {
  const Kernel& kernel = trace[id];
  const Nanos called = trace[kernel.call].start;
  const auto dimensions = dimensions_of(trace, kernel);
  const auto is_earlier_alike = [&](const Kernel& other) {
    return other.graph == 0 && other.call && trace[other.call].start < called &&
           dimensions_of(trace, other) == dimensions &&
           context_of(trace, other).process == context_of(trace, kernel).process &&
           symbol_of(trace, other) == symbol_of(trace, kernel);
  };
  return {id.value, dimensions, std::ranges::count_if(trace.all<Kernel>(), is_earlier_alike),
          kernel.duration, kernel.start - called};
}

struct Rerun {
  TemporaryFolder request;
  SavedCubins cubins{request.path()};
  ExitStatus status;
  ProfilerSpools spooled;
};

void run_profiled(const Trace& trace, std::span<const Id<Kernel>> launches, Launch launch,
                  Rerun& rerun) {
  std::string request;
  std::vector<std::string> symbols;
  for (const Id<Kernel> id : launches)
    spool::encode(request, describe(trace, id), symbols.emplace_back(symbol_of(trace, trace[id])));
  std::ofstream(rerun.request.path() / spool::request_file) << request;
  const TemporaryFolder spools;
  for (const char* variable : {"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"})
    launch.environment[variable] = profiler_library();
  launch.environment[spool::request_variable] = rerun.request.path();
  launch.environment[spool::agent_folder_variable] = spools.path();
  launch.environment[cupti_variable] = cupti_candidates(launch.command.front());
  ChildProcess child(launch);
  for (; !child.status(); child.wait(std::chrono::milliseconds(20))) rerun.cubins.prepare(symbols);
  rerun.status = child.wait_for_group();
  rerun.cubins.prepare(symbols);
  rerun.spooled = read_profiler_spools(spools.path());
}

std::string why_not_reached(const Rerun& rerun) {
  if (stop_signal() != 0) return "the rerun was interrupted";
  if (!rerun.spooled.notice.empty()) return rerun.spooled.notice;
  if (rerun.status.timed_out) return "the rerun took too long to get to it";
  return rerun.status.succeeded() ? "the rerun did not make that launch again"
                                  : "the rerun failed before it got to it";
}

// Runs that could not be undone, which also end their process, may each have done other work.
Measurements if_true_to(const Kernel& traced, Measurements measured) {
  const auto duration = measured.counters.find(
      std::ranges::find(metric_names, Metric::duration, &MetricName::metric)->name);
  const bool was_not_undone = measured.ended_its_process && measured.fault.empty();
  if (!was_not_undone || duration == measured.counters.end()) return measured;
  const double ratio = duration->second / static_cast<double>(traced.duration);
  if (ratio > 1.0 / 3 && ratio < 3) return measured;
  return {
      "the device heap cannot be restored, and without that it does other work each time", {}, {}};
}

bool was_cut_short(const Rerun& rerun) {
  return std::ranges::any_of(std::views::values(rerun.spooled.launches), [&](const auto& measured) {
    return measured.ended_its_process || (!measured.fault.empty() && !rerun.status.succeeded());
  });
}

bool shows_that_nothing_can_be_measured(const Rerun& rerun) {
  return (rerun.spooled.launches.empty() && !rerun.spooled.notice.empty()) ||
         std::ranges::contains(std::views::values(rerun.spooled.launches), counters_denied,
                               &Measurements::fault);
}

}  // namespace

// CUPTI samples and counts instructions only once in a process, so each launch has its own rerun.
void add_profiles(Trace& trace, std::span<const Id<Kernel>> launches,
                  const std::function<Launch()>& prepare_rerun, bool anonymous) {
  ProfileTable table(trace, anonymous);
  std::vector<Id<Kernel>> wanted;
  for (const Id<Kernel> id : launches) {
    const std::string_view obstacle = obstacle_to(trace, trace[id]);
    obstacle.empty() ? wanted.push_back(id) : table.add_unmeasured(id, std::string(obstacle));
  }
  std::span<const Id<Kernel>> left = wanted;
  bool wants_only_code = false;
  // The last rerun must get to its end: no file outside the working folder may stay half written.
  for (bool is_unfinished = false; !left.empty() || is_unfinished;) {
    const auto now = left.first(wants_only_code || left.empty() ? left.size() : 1);
    left = left.subspan(now.size());
    Rerun rerun;
    if (stop_signal() == 0) run_profiled(trace, now, prepare_rerun(), rerun);
    is_unfinished = was_cut_short(rerun);
    wants_only_code = shows_that_nothing_can_be_measured(rerun);
    for (const Id<Kernel> id : now) {
      auto reached = rerun.spooled.launches.extract(id.value);
      table.add(id,
                reached ? if_true_to(trace[id], std::move(reached.mapped()))
                        : Measurements{why_not_reached(rerun), {}, {}},
                rerun.cubins);
    }
  }
}

}  // namespace warpwise
