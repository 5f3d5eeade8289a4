#include "analysis/replay/edits.hpp"

namespace warpwise {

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
