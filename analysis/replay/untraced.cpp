#include "analysis/replay/untraced.hpp"

#include <algorithm>

#include "analysis/model/units.hpp"

namespace warpwise {
namespace {

// With cold caches a call takes longer, and the tracer's part with it. Past this factor, the call
// is doing something else.
constexpr Nanos coldest = 4;

// Returns what it could not take.
Nanos take(Nanos& time, Nanos amount) {
  const Nanos taken = std::clamp<Nanos>(time, 0, amount);
  time -= taken;
  return amount - taken;
}

void take_share(Nanos& time, double share) {
  take(time, scaled(std::max<Nanos>(time, 0), share));
}

void remove_from_call(Step& step, const Costs& costs) {
  const TracerCosts& tracer = costs.tracer;
  const auto [bare, added] = step.role == Role::launch ? std::pair(costs.launch, tracer.launch)
                             : step.role == Role::graph_launch
                                 ? std::pair(costs.graph_launch, tracer.graph_launch)
                             : issues_work(step.role) ? std::pair(costs.copy_call, tracer.copy_call)
                                                      : std::pair(costs.call, tracer.call);
  // Half of what any call costs comes before its clock starts and after it stops.
  const Nanos outside = std::min(added, tracer.call / 2);
  take(step.host, outside + step.instant_calls * (tracer.call / 2));
  if (step.is_dispatch) take_share(step.host, tracer.dispatch_share);

  const Nanos inside = added - outside;
  const Nanos own = step.waits() ? step.issue : step.own_time();
  const double share = std::min(ratio(inside, bare + inside),
                                ratio(coldest * inside * std::max(1U, step.task_count), own));
  take_share(step.issue, share);
  if (step.waits()) {
    take(step.wake, tracer.wake);
  } else {
    take_share(step.finish, share);
  }
}

}  // namespace

void remove_tracer(Program& program, std::span<const Work> work, const Costs& costs) {
  const TracerCosts& tracer = costs.tracer;
  for (Step& step : program.steps) {
    if (step.call) remove_from_call(step, costs);
  }
  for (Task& task : program.tasks) {
    if (work[program.index_of(task)].in_graph) {
      take(task.duration, take(task.gap, tracer.graph_gap));
    } else {
      take(task.gap, task.engine == Engine::compute ? tracer.kernel_gap : tracer.copy_gap);
    }
    Step& step = program.steps[task.step];
    if (task.engine == Engine::download && step.waits())
      take(step.wake, take(step.finish, tracer.download_wake));
  }
}

}  // namespace warpwise
