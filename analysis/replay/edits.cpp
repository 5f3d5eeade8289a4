#include "analysis/replay/edits.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/model/occupancy.hpp"

namespace warpwise {
namespace {

// In launches.
constexpr Nanos shortest_chilling_call = 20;
constexpr Nanos warm_dispatch = 8;

constexpr Index cold_steps = 8;

// A last wave of blocks also runs faster for being small, so little of it is ever lost.
constexpr double most_lost_in_tail = 0.05;

}  // namespace

void remove_call(Program& program, Step& step) {
  if (step.is_dispatch) step.host = 0;
  step.issue = step.finish = 0;
  step.is_released = true;
  for (Task& task : program.tasks_of(step)) {
    task.duration = task.latency = task.gap = task.delay = 0;
    task.share = 0;
    task.is_pageable = false;
  }
}

void remove_slow_call(const Replay& replay, Program& program, Step& step) {
  remove_call(program, step);
  warm_what_follows(replay, program, step);
}

void warm_what_follows(const Replay& replay, Program& program, const Step& step) {
  const Costs& costs = replay.costs();
  if (replay.call(step).duration < shortest_chilling_call * costs.launch) return;
  const Index first = program.index_of(step) + 1;
  for (Index index = first;
       index < first + cold_steps && program.steps[index].thread == step.thread; ++index) {
    Step& next = program.steps[index];
    if (next.is_dispatch) next.host = std::min(next.host, warm_dispatch * costs.launch);
    const Copy* copy = replay.copy(next);
    if (copy == nullptr && (issues_work(next.role) || next.role == Role::sync) &&
        next.role != Role::graph_launch) {
      next.issue = std::min(next.issue, costs.launch);
      next.finish = std::min<Nanos>(next.finish, 0);
    } else if (copy != nullptr &&
               (copy->source == MemoryKind::pinned || copy->destination == MemoryKind::pinned)) {
      const Task& task = program.tasks[next.first_task];
      const double pace = pinned_pace(task.engine, costs);
      if (pace > 0 && task.duration > 0)
        retime_copy(program, next,
                    std::min(task.duration, costs.shortest_work + scaled(copy->bytes, pace)),
                    costs);
    }
  }
}

void share_tail(const Replay& replay, Program& program, Task& task) {
  const Trace& trace = replay.trace();
  const Work& work = replay.work(program.index_of(task));
  if (work.kind != WorkKind::kernel) return;
  const double waves = residency(trace, shape_of(trace, work), trace[device_of(trace, work)]).waves;
  if (waves > 1)
    task.duration -=
        scaled(task.duration, std::min(most_lost_in_tail, 1 - waves / std::ceil(waves)));
}

void start_promptly(Task& task, const Costs& costs) {
  task.latency = costs.latency;
  task.gap = task.engine == Engine::compute ? costs.kernel_gap : costs.copy_gap;
  task.delay = 0;
}

void retime_copy(Program& program, Step& step, Nanos duration, const Costs& costs) {
  step.issue = costs.copy_call;
  step.wake = costs.latency;
  step.finish = 0;
  Task& task = program.tasks[step.first_task];
  start_promptly(task, costs);
  task.duration = duration;
  task.share = 1;
}

}  // namespace warpwise
