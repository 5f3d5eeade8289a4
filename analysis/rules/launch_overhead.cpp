// The GPU runs each kernel in little more time than the host needs to hand it the next.
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/model/quantile.hpp"
#include "analysis/model/units.hpp"
#include "analysis/replay/edits.hpp"
#include "analysis/replay/waits.hpp"
#include "analysis/rules/suspects.hpp"

namespace warpwise {
namespace {

// A graph of fewer saves less than it takes to launch.
constexpr std::int64_t least_launches = 20;

// A launch may bring a few small uploads, as an OpenACC region does. More make it a loop of copies.
constexpr std::int64_t most_uploads_a_launch = 4;

// Turns each unbroken series of calls into one launch of a graph.
class GraphCapture {
 public:
  GraphCapture(const Replay& replay, std::int64_t launches, bool is_openacc)
      : replay_(replay),
        costs_(replay.costs()),
        is_openacc_(is_openacc),
        takes_uploads_(std::ranges::count(replay.program().tasks, Engine::upload, &Task::engine) <=
                       most_uploads_a_launch * launches) {}

  void operator()(Program& program) const {
    // Threads that take turns share a graph, as a forward and a backward pass do.
    std::vector<const Task*> latest(program.threads);
    for (Step& step : program.steps) {
      if (!step.call) continue;
      const Task*& previous = latest[replay_.is_concurrent(step) ? step.thread : 0];
      const bool can_join = can_be_captured(program, step);
      if (!can_join || !step.is_dispatch) previous = nullptr;
      if (!can_join) continue;
      // Regions that are merged upload their arguments once.
      if (is_openacc_ && previous != nullptr && replay_.copy(step) != nullptr)
        remove_call(program, step);
      if (previous != nullptr) {
        step.host = step.issue = step.finish = 0;
        step.is_released = true;
      }
      for (Task& task : program.tasks_of(step)) {
        if (task.duration == 0) continue;  // Another fix has removed it.
        if (previous != nullptr) follow_in_graph(task, *previous);
        previous = &task;
      }
    }
  }

 private:
  bool can_be_captured(const Program& program, const Step& step) const {
    if (step.is_released && step.own_time() == 0) return true;
    const Copy* copy = replay_.copy(step);
    if (copy != nullptr && copy->direction == Direction::to_device &&
        copy->bytes <= inlined_copy_bytes)
      return takes_uploads_;
    const bool is_short = step.own_time() <= 2 * costs_.launch;
    if (is_openacc_ && (step.role == Role::allocate || step.role == Role::release)) return is_short;
    const bool fills_queue = step.task_count > 0 && step.action == Action::await_task;
    if (step.waits() && !fills_queue) return false;
    if (step.role == Role::other || step.role == Role::order || step.role == Role::query)
      return is_short;
    return issues_work(step.role) && step.role != Role::graph_launch &&
           std::ranges::none_of(program.tasks_of(step), &Task::is_pageable);
  }

  void follow_in_graph(Task& task, const Task& previous) const {
    const auto is_kernel = [&](const Task& one) {
      return replay_.work(replay_.program().steps[one.step].first_task).kind == WorkKind::kernel;
    };
    task.latency = costs_.latency;
    if (task.delayed == Delayed::after_host || task.delay < costs_.launch) task.delay = 0;
    if (!is_kernel(task) || !is_kernel(previous)) {
      task.gap = costs_.copy_gap;
    } else if (task.gap > 0 || task.delayed == Delayed::after_host) {
      task.gap = std::max<Nanos>(0, costs_.graph_gap);
      task.duration =
          std::max(task.duration / 2, task.duration + std::min<Nanos>(0, costs_.graph_gap));
    }
  }

  const Replay& replay_;
  const Costs& costs_;
  bool is_openacc_;
  bool takes_uploads_;
};

// Calls that come about once a launch, such as a sync after each, and are not instant.
std::vector<std::string> companion_calls(const Replay& replay, std::int64_t launches) {
  std::map<std::string_view, std::pair<std::int64_t, Nanos>> calls;
  for (const Step& step : replay.program().steps) {
    if (!step.call || step.role == Role::launch) continue;
    auto& [count, time] = calls[replay.name(step)];
    ++count;
    time += replay.call(step).duration;
  }
  std::vector<std::string> companions;
  for (const auto& [name, usage] : calls) {
    if (usage.first * 8 >= launches && usage.second * 100 >= replay.time().span)
      companions.push_back(fmt::format("{} {}", format_count(usage.first), name));
  }
  return companions;
}

}  // namespace

Verdict find_launch_overhead(const Replay& replay, AdviceText& text) {
  const Program& program = replay.program();
  const Suspects launches(
      replay, [](const Step& step) { return step.role == Role::launch && step.task_count == 1; });
  const Nanos launching = replay.breakdown()[Activity::launching];
  text.set("launched", count_of(launches.count(), "kernel was", "kernels were"))
      .set("part", describe_part(replay, launching));
  if (launches.count() < least_launches) {
    return text(std::ranges::any_of(replay.scope().work(), &Work::in_graph) ? "ruled_out.graphs"
                                                                            : "ruled_out.few");
  }

  std::vector<Nanos> kernel_times;
  Nanos in_calls = 0;
  Nanos in_dispatch = 0;
  for (const Index index : launches.steps()) {
    const Step& step = program.steps[index];
    kernel_times.push_back(program.tasks[step.first_task].duration);
    in_calls += step.own_time();
    in_dispatch += step.is_dispatch ? step.host : 0;
  }
  const Nanos kernel_time = quantile(kernel_times, 0.5);
  const Nanos launch_time = (in_calls + in_dispatch) / launches.count();
  text.set("launches", format_count(launches.count()))
      .set("kernel_time", format_time(kernel_time))
      .set("launch_time", format_time(launch_time))
      .set("busy", format_share(replay.busy_share()));

  // Long kernels hide their launches, so the short ones are the ones to name.
  const Suspects tiny(replay, [&](const Step& step) {
    return step.role == Role::launch && step.task_count == 1 &&
           program.tasks[step.first_task].duration <= 4 * std::max(kernel_time, launch_time);
  });
  Finding finding = tiny.finding(text);
  finding.figures = {{"launches", launches.count()},
                     {"kernel_ns", kernel_time},
                     {"launch_ns", launch_time},
                     {"launching_ns", launching}};
  finding.evidence = {text("evidence.time"), text("evidence.sizes")};
  if (const auto companions = companion_calls(replay, launches.count()); !companions.empty())
    finding.evidence.push_back(
        text.set("calls", fmt::format("{}", fmt::join(companions, ", ")))("evidence.companions"));

  // No directive makes a graph, and how far regions can be merged is not known.
  const bool is_openacc = replay.language() == Language::openacc;
  // A graph that a script captures also skips the interpreter, which no fix from outside can.
  return Suspicion{finding,
                   {.apply = GraphCapture(replay, launches.count(), is_openacc),
                    .needs = {"needless-sync", "alloc-churn"},
                    .trust = is_openacc ? Fix::bound : Fix::firm,
                    .on_path = launching,
                    .is_imitable = !is_interpreted(replay.language()) || in_dispatch < in_calls}};
}

}  // namespace warpwise
