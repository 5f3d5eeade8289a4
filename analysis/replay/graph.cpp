#include "analysis/replay/graph.hpp"

#include <utility>

namespace warpwise {
namespace {

// All that has been added so far, as one node. Only a stream's latest addition needs an edge.
struct Frontier {
  Index settled = none;
  std::vector<Index> streams;  // Those with additions since.
};

struct StreamState {
  Index front = none;
  Index barrier = none;  // The last legacy work and the last fence that it has followed.
  Index fence = none;
  std::array<bool, 3> is_listed{};  // In each kind of frontier.
};

enum FrontierKind { whole_run, whole_context, blocking_streams };

struct ContextState {
  Frontier all;
  Frontier blocking;
  Index legacy_stream = none;
};

struct ThreadState {
  Index last = none;
  Index fence = none;  // What its released waits would have waited for.
};

class Linker {
 public:
  Linker(const Program& program, Graph& graph)
      : program_(program),
        graph_(graph),
        streams_(program.streams.size()),
        contexts_(program.contexts),
        threads_(program.threads),
        events_(program.steps.size(), none),
        handoff_(program.handoffs.begin()) {}

  void add(const Step& step) {
    const Index index = program_.index_of(step);
    ThreadState& thread = threads_[step.thread];
    Index previous = thread.last;
    for (; handoff_ != program_.handoffs.end() && handoff_->to == index; ++handoff_)
      previous = join(previous, graph_.step_ends[handoff_->from]);
    const Index handover = add_node({{previous, none}, index, Node::handover});
    add_tasks(step, handover);

    if (step.action == Action::record_event) events_[index] = follow(step.target, thread);
    if (step.action == Action::wait_event)
      advance(step.target, join(follow(step.target, thread), events_[step.event]));
    Index awaited = awaited_by(step, thread);
    if (step.is_released) thread.fence = join(thread.fence, std::exchange(awaited, none));
    thread.last = add_node({{handover, awaited}, index, Node::call_end});
    graph_.step_ends.push_back(thread.last);
  }

 private:
  Index add_node(const Node& node) {
    graph_.nodes.push_back(node);
    return static_cast<Index>(graph_.nodes.size() - 1);
  }

  Index join(Index a, Index b) {
    if (a == none || b == none || a == b) return std::min(a, b);
    const auto [earlier, later] = std::minmax(a, b);
    const Node& node = graph_.nodes[later];
    if (node.kind == Node::join && (node.after[0] == earlier || node.after[1] == earlier))
      return later;
    return add_node({{a, b}, none, Node::join});
  }

  // The branches of a graph run in several streams, and end together.
  void add_tasks(const Step& step, Index handover) {
    const std::span<const Task> tasks = program_.tasks_of(step);
    for (const Task& task : tasks) {
      Index after = follow(task.stream, threads_[step.thread]);
      if (task.after != none) after = join(after, graph_.task_ends[task.after]);
      graph_.task_ends.push_back(
          add_node({{handover, after}, program_.index_of(task), Node::task_end}));
      advance(task.stream, graph_.task_ends.back());
    }
    if (tasks.size() < 2) return;
    Index all = none;
    for (const Task& task : tasks) all = join(all, streams_[task.stream].front);
    for (const Task& task : tasks) advance(task.stream, all);
  }

  // What the next thing in a stream must follow. The legacy stream and the blocking ones wait for
  // each other.
  Index follow(Index stream, const ThreadState& thread) {
    const Queue& queue = program_.streams[stream];
    ContextState& context = contexts_[queue.context];
    StreamState& state = streams_[stream];
    const auto catch_up = [&](Index& followed, Index latest) {
      if (std::exchange(followed, latest) != latest) state.front = join(state.front, latest);
    };
    if (queue.kind == StreamKind::legacy) {
      context.legacy_stream = stream;
      catch_up(state.barrier, settle(context.blocking, blocking_streams));
    } else if (is_blocking(queue) && context.legacy_stream != none) {
      catch_up(state.barrier, streams_[context.legacy_stream].front);
    }
    catch_up(state.fence, thread.fence);
    return state.front;
  }

  static bool is_blocking(const Queue& queue) {
    return queue.kind == StreamKind::blocking || queue.kind == StreamKind::per_thread;
  }

  void advance(Index stream, Index front) {
    const Queue& queue = program_.streams[stream];
    streams_[stream].front = front;
    const auto list = [&](Frontier& frontier, FrontierKind kind) {
      if (!std::exchange(streams_[stream].is_listed[kind], true))
        frontier.streams.push_back(stream);
    };
    list(everything_, whole_run);
    list(contexts_[queue.context].all, whole_context);
    if (is_blocking(queue)) list(contexts_[queue.context].blocking, blocking_streams);
  }

  Index settle(Frontier& frontier, FrontierKind kind) {
    for (const Index stream : frontier.streams) {
      frontier.settled = join(frontier.settled, streams_[stream].front);
      streams_[stream].is_listed[kind] = false;
    }
    frontier.streams.clear();
    return frontier.settled;
  }

  Index awaited_by(const Step& step, const ThreadState& thread) {
    switch (step.action) {
      case Action::await_event: return events_[step.event];
      case Action::await_stream: return follow(step.target, thread);
      case Action::await_context: return settle(contexts_[step.target].all, whole_context);
      case Action::await_task: return graph_.task_ends[step.target];
      case Action::await_everything: return settle(everything_, whole_run);
      default: return none;
    }
  }

  const Program& program_;
  Graph& graph_;
  std::vector<StreamState> streams_;
  std::vector<ContextState> contexts_;
  std::vector<ThreadState> threads_;
  std::vector<Index> events_;  // By the step that recorded them.
  std::vector<Handoff>::const_iterator handoff_;
  Frontier everything_;
};

}  // namespace

Graph::Graph(const Program& program) {
  nodes.reserve(2 * program.steps.size() + 2 * program.tasks.size());
  step_ends.reserve(program.steps.size());
  task_ends.reserve(program.tasks.size());
  Linker linker(program, *this);
  for (const Step& step : program.steps) linker.add(step);
}

}  // namespace warpwise
