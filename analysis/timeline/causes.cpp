#include "analysis/timeline/causes.hpp"

#include <algorithm>

#include "analysis/model/sample.hpp"
#include "analysis/replay/critical_path.hpp"
#include "analysis/replay/rebuilt_run.hpp"

namespace warpwise {
namespace {

// Of the task whose end decided the node's time; none if the host did.
Index blocking_task(const Schedule& schedule, Index node) {
  const std::vector<Node>& nodes = schedule.graph().nodes;
  do {
    node = schedule.cause_of(node);
  } while (node != none && nodes[node].kind == Node::join);
  return node != none && nodes[node].kind == Node::task_end ? nodes[node].owner : none;
}

}  // namespace

Causes::Causes(const Scope& whole) {
  const std::optional<Scope> sample = sample_of(whole);
  const Scope& scope = sample ? *sample : whole;
  const RebuiltRun run(scope, costs_of(scope));
  const Program& program = run.program;
  const Schedule schedule(program);
  for (Index step = 0; step < program.steps.size(); ++step) {
    const Index blocker = blocking_task(schedule, schedule.graph().step_ends[step]);
    if (blocker != none && program.steps[step].call)
      blockers_.emplace_back(program.steps[step].call, run.work[blocker]);
  }
  // That work follows the work before it in its stream goes without saying.
  for (Index task = 0; task < program.tasks.size(); ++task) {
    const Index blocker = blocking_task(schedule, schedule.graph().task_ends[task]);
    if (blocker == none) continue;
    const Task& waiting = program.tasks[task];
    const Task& running = program.tasks[blocker];
    if (waiting.stream != running.stream ||
        program.steps[waiting.step].thread != program.steps[running.step].thread)
      blockers_.emplace_back(run.work[task], run.work[blocker]);
  }
  std::sort(blockers_.begin(), blockers_.end());

  std::vector<Event> events;
  std::vector<Interval> times;
  std::vector<PathSegment> path = warpwise::critical_path(schedule, run.work);
  std::ranges::reverse(path);
  auto part = scope.span().parts().begin();
  Nanos now = path.empty() ? 0 : part->start;
  for (const PathSegment& segment : path) {
    while (now >= part->end && part + 1 != scope.span().parts().end()) now = (++part)->start;
    const Event event = segment.task != none ? Event(run.work[segment.task])
                                             : Event(program.steps[segment.step].call);
    const Interval time{now, now + segment.duration};
    now = time.end;
    if (!event) continue;
    events.push_back(event);
    times.push_back(time);
    activities_.push_back(segment.activity);
    std::vector<bool>& of_kind = is_critical_[static_cast<std::size_t>(event.kind())];
    of_kind.resize(std::max<std::size_t>(of_kind.size(), event.row() + 1));
    if (segment.activity != Activity::host_code) of_kind[event.row()] = true;
  }
  path_.lanes.emplace_back(scope.trace(), std::move(events), std::move(times));
}

Event Causes::blocker_of(Event event) const {
  const auto found =
      std::lower_bound(blockers_.begin(), blockers_.end(), std::pair(event, Event()));
  return found != blockers_.end() && found->first == event ? found->second : Event();
}

bool Causes::is_critical(Event event) const {
  const std::vector<bool>& of_kind = is_critical_[static_cast<std::size_t>(event.kind())];
  return event.row() < of_kind.size() && of_kind[event.row()];
}

}  // namespace warpwise
