#include "analysis/stats/range_gpu_time.hpp"

#include <algorithm>

namespace warpwise {

RangeGpuTime::RangeGpuTime(const Scope& scope)
    : trace_(scope.trace()),
      by_thread_(trace_.all<Thread>().size() + 1),
      by_process_(trace_.all<Process>().size() + 1) {
  if (trace_.all<Range>().empty()) return;
  for (const Work& work : scope.work()) {
    if (!work.call) continue;
    const Call& call = trace_[work.call];
    by_thread_[call.thread.value].push_back({call.start, work.duration});
    by_process_[trace_[call.thread].process.value].push_back({call.start, work.duration});
  }
  for (auto* group : {&by_thread_, &by_process_}) {
    for (Issues& issues : *group) {
      std::ranges::sort(issues, {}, &Issue::at);
      Nanos total = 0;
      for (Issue& issue : issues) issue.time_so_far = total += issue.time_so_far;
    }
  }
}

RangeGpuTime::Sum RangeGpuTime::own(const Range& range) const {
  return range.kind == RangeKind::process ? by_all_threads(range)
                                          : sum(by_thread_[range.thread.value], range);
}

RangeGpuTime::Sum RangeGpuTime::by_all_threads(const Range& range) const {
  return sum(by_process_[trace_[range.thread].process.value], range);
}

RangeGpuTime::Sum RangeGpuTime::sum(const Issues& issues, const Range& range) {
  const auto first = std::ranges::lower_bound(issues, range.start, {}, &Issue::at);
  const auto last = std::ranges::lower_bound(issues, end_of(range), {}, &Issue::at);
  const auto time_before = [&](auto issue) {
    return issue == issues.begin() ? 0 : (issue - 1)->time_so_far;
  };
  return {last - first, time_before(last) - time_before(first)};
}

}  // namespace warpwise
