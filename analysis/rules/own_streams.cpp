#include "analysis/rules/own_streams.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/replay/edits.hpp"
#include "analysis/replay/waits.hpp"

namespace warpwise {
namespace {

bool is_legacy(const Program& program, Index stream) {
  return program.streams[stream].kind == StreamKind::legacy;
}

void separate_threads(const Replay& replay, Program& program) {
  const Costs& costs = replay.costs();
  std::map<std::pair<Index, Index>, Index> own_streams;
  std::vector<Index> last_stream(program.threads, none);
  std::vector<Task*> last_kernel(program.threads);
  std::set<Index> threads;
  for (const Step& step : program.steps) {
    if (replay.is_concurrent(step)) threads.insert(step.thread);
  }
  // Threads released by the same kernels call together, and each finds half of the others ahead.
  const Nanos queueing = costs.contended_call * (std::ssize(threads) - 1) / 2;
  Nanos in_driver = 0;
  for (Step& step : program.steps) {
    if (!step.call || !replay.is_concurrent(step)) continue;
    const auto own = [&](Index stream) {
      if (!is_legacy(program, stream)) return stream;
      const auto [found, is_new] = own_streams.try_emplace({step.thread, stream});
      return is_new ? found->second = program.add_stream(stream) : found->second;
    };
    // In the trace, calls also waited for the other threads' locks.
    if (issues_work(step.role) || step.role == Role::sync) {
      const Copy* copy = replay.copy(step);
      const bool is_staged = copy != nullptr && copy->bytes > inlined_copy_bytes &&
                             program.tasks[step.first_task].is_pageable;
      if (!is_staged) {
        step.issue =
            step.role == Role::launch ? costs.launch : std::min(step.issue, costs.copy_call);
        if (step.task_count > 0) step.issue += queueing;
        step.finish = 0;
        step.wake = costs.latency;
      }
      in_driver += step.task_count > 0 ? costs.contended_call : 0;
    }
    for (Task& task : program.tasks_of(step)) {
      start_promptly(task, costs);
      task.duration = std::min(task.duration, replay.work(program.index_of(task)).duration);
      share_tail(replay, program, task);
      last_stream[step.thread] = task.stream = own(task.stream);
      if (task.engine == Engine::compute) last_kernel[step.thread] = &task;
      // A pageable download waits for its kernel inside the driver, and keeps the others out.
      if (Task* kernel = last_kernel[step.thread];
          kernel != nullptr && task.engine == Engine::download && task.is_pageable)
        kernel->share = std::max(kernel->share, static_cast<float>(costs.pageable_lock));
    }
    if (step.action == Action::record_event || step.action == Action::wait_event ||
        step.action == Action::await_stream) {
      step.target = own(step.target);
    } else if (step.role != Role::release && step.action >= Action::await_context &&
               last_stream[step.thread] != none) {
      step.action = step.task_count > 0 ? Action::nothing : Action::await_stream;
      step.target = last_stream[step.thread];
    }
  }
  program.least_time = std::max(program.least_time, std::min(in_driver, replay.time().steady));
}

// A download belongs to the work before it, and anything else to the work after it.
void remove_barriers(const Replay& replay, Program& program) {
  struct ThreadState {
    Index stream = none;
    std::vector<Task*> legacy_since;
  };
  std::vector<ThreadState> threads(program.threads);
  for (Task& task : program.tasks) {
    ThreadState& thread = threads[program.steps[task.step].thread];
    if (is_legacy(program, task.stream)) {
      thread.legacy_since.push_back(&task);
      continue;
    }
    const Index before = std::exchange(thread.stream, task.stream);
    for (Task* legacy : std::exchange(thread.legacy_since, {})) {
      if (before == none ||
          program.streams[legacy->stream].context != program.streams[task.stream].context ||
          program.streams[task.stream].kind == StreamKind::non_blocking)
        break;
      start_promptly(*legacy, replay.costs());
      start_promptly(task, replay.costs());
      legacy->stream = legacy->engine == Engine::download ? before : task.stream;
      Step& step = program.steps[legacy->step];
      if (step.action == Action::await_stream) step.target = legacy->stream;
    }
  }
}

}  // namespace

void leave_legacy_stream(const Replay& replay, Program& program) {
  separate_threads(replay, program);
  remove_barriers(replay, program);
}

}  // namespace warpwise
