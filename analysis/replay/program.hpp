// A run as something that can be edited and run again: what each call does, and how long each part
// of it takes. No time of day is left in it.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "analysis/model/call_role.hpp"
#include "analysis/model/work.hpp"

namespace warpwise {

using Index = std::uint32_t;
inline constexpr Index none = std::numeric_limits<Index>::max();

// What a call does besides issuing tasks. `Step::target` is its object.
enum class Action : std::uint8_t {
  nothing,
  record_event,  // In the target stream.
  wait_event,    // The target stream waits for the event that `Step::event` recorded.
  await_event,   // The rest make the host wait.
  await_stream,
  await_context,
  await_task,
  await_everything
};

// A call, with the host's time since the one before.
struct Step {
  Nanos host = 0;
  Nanos issue = 0;   // From the call's start until it has handed over its tasks.
  Nanos wake = 0;    // From the end of what it waits for until the thread runs again.
  Nanos finish = 0;  // The rest of the call.
  Id<Call> call;     // None at the ends of the span, and for work whose call is not in it.
  Index thread = 0;
  Index first_task = 0;
  Index task_count = 0;
  Index target = none;
  Index event = none;
  Role role{};
  Action action{};
  std::uint8_t instant_calls = 0;  // Calls too short to be steps, whose time is in `host`.
  bool is_dispatch = false;        // `host` is what a library or an interpreter spends on the call.
  bool is_released = false;        // Only the thread's later tasks wait now, and the host goes on.

  bool waits() const { return action >= Action::await_event && !is_released; }
  Nanos own_time() const { return issue + finish; }
};

enum class Engine : std::uint8_t { compute, upload, download };
inline constexpr std::size_t engines_a_device = 3;

// What a task was waiting for when it lost time that nothing explains.
enum class Delayed : std::uint8_t { after_host, after_gpu, after_room };

// A kernel, copy, memset or whole graph.
struct Task {
  Nanos duration = 0;
  Nanos latency = 0;  // After its call has handed it over.
  Nanos gap = 0;      // After the GPU work that it follows.
  Nanos delay = 0;
  Index step = 0;
  Index stream = 0;
  Index after = none;  // An earlier task that it follows, besides those of its stream.
  float share = 1;     // Of its engine.
  Engine engine{};
  Delayed delayed{};
  bool is_pageable = false;
};

struct Queue {
  Index context = 0;
  Index device = 0;
  StreamKind kind{};
};

// A thread that goes on only once another has made a call, as after a join or a queue.
struct Handoff {
  Index from = 0;
  Index to = 0;
};

// Threads, streams, contexts and devices keep their ids in the trace.
struct Program {
  // Its steps open and close each part of the span.
  static constexpr Index span_thread = 0;

  std::vector<Step> steps;  // Each depends only on earlier ones and their tasks.
  std::vector<Task> tasks;  // In the order of their steps.
  std::vector<Queue> streams;
  std::vector<Handoff> handoffs;  // In the order of `to`.
  Index threads = 0;
  Index contexts = 0;
  Index devices = 0;

  // A limit on the steady state from outside the graph, such as the driver's lock or a pool of
  // workers.
  Nanos least_time = 0;

  std::span<Task> tasks_of(const Step& step) {
    return {tasks.data() + step.first_task, step.task_count};
  }
  std::span<const Task> tasks_of(const Step& step) const {
    return {tasks.data() + step.first_task, step.task_count};
  }
  Index index_of(const Step& step) const { return static_cast<Index>(&step - steps.data()); }
  Index index_of(const Task& task) const { return static_cast<Index>(&task - tasks.data()); }

  Index add_stream(Index like) {
    streams.push_back({streams[like].context, streams[like].device, StreamKind::non_blocking});
    return static_cast<Index>(streams.size() - 1);
  }
};

// When each step and task ran. The clock starts with the span, and stands still between its parts.
struct Observed {
  std::vector<Interval> steps;
  std::vector<Interval> tasks;
};

}  // namespace warpwise
