#include "analysis/replay/critical_path.hpp"

namespace warpwise {
namespace {

Activity activity_before(const Step& step) {
  if (!step.is_dispatch) return Activity::host_code;
  return step.role == Role::copy ? Activity::copies : Activity::launching;
}

}  // namespace

Activity activity_of(Role role) {
  switch (role) {
    case Role::launch:
    case Role::graph_launch:
    case Role::order: return Activity::launching;
    case Role::copy:
    case Role::memset: return Activity::copies;
    case Role::sync:
    case Role::query: return Activity::waiting;
    case Role::allocate:
    case Role::release: return Activity::allocating;
    case Role::load: return Activity::start_up;
    default: return Activity::other_calls;
  }
}

std::vector<PathSegment> critical_path(const Schedule& schedule, std::span<const Work> work) {
  const Program& program = schedule.program();
  const std::vector<Node>& nodes = schedule.graph().nodes;
  std::vector<PathSegment> path;
  if (nodes.empty()) return path;
  auto index = static_cast<Index>(nodes.size() - 1);
  Nanos reached = schedule.time(index);
  // Clocks that disagree can make a cause seem later than its effect.
  const auto go_back = [&](Nanos to, Index step, Index task, Activity activity) {
    const Nanos duration = reached - std::max<Nanos>(to, 0);
    if (duration <= 0) return;
    reached -= duration;
    if (!path.empty() && path.back().step == step && path.back().task == task &&
        path.back().activity == activity) {
      path.back().duration += duration;
    } else {
      path.push_back({duration, step, task, activity});
    }
  };
  for (; index != none; index = schedule.cause_of(index)) {
    const Node& node = nodes[index];
    const Nanos cause = schedule.time(schedule.cause_of(index));
    if (node.kind == Node::task_end) {
      const Index step = program.tasks[node.owner].step;
      const WorkKind kind = work[node.owner].kind;
      const bool is_kernel = kind == WorkKind::kernel || kind == WorkKind::graph;
      go_back(schedule.task(node.owner).start, step, node.owner,
              is_kernel ? Activity::kernels : Activity::copies);
      // The usual gap is the price of a launch. What more a task lost is not known.
      const Task& task = program.tasks[node.owner];
      const Nanos usual = schedule.cause_of(index) == node.after[0] ? task.latency : task.gap;
      if (task.delay > 4 * std::max(task.latency, task.gap))
        go_back(cause + usual, step, node.owner, Activity::waiting);
      go_back(cause, step, node.owner, is_kernel ? Activity::launching : Activity::copies);
    } else if (node.kind != Node::join) {
      const Step& step = program.steps[node.owner];
      go_back(node.kind == Node::handover ? schedule.step(node.owner).start : cause, node.owner,
              none, step.call ? activity_of(step.role) : Activity::waiting);
      go_back(cause, node.owner, none, activity_before(step));
    }
  }
  return path;
}

}  // namespace warpwise
