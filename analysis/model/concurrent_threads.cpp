#include "analysis/model/concurrent_threads.hpp"

#include <algorithm>
#include <map>

#include "analysis/model/units.hpp"

namespace warpwise {
namespace {

// Of a thread's time inside CUDA, the share during which another is inside too.
constexpr double least_concurrency = 0.1;

}  // namespace

std::vector<bool> find_concurrent_threads(const Scope& scope) {
  const Trace& trace = scope.trace();
  std::vector<bool> issues(trace.all<Thread>().size() + 1);
  for (const Work& work : scope.work()) {
    if (work.call) issues[trace[work.call].thread.value] = true;
  }
  std::vector<bool> concurrent(issues.size());
  if (std::ranges::count(issues, true) < 2) return concurrent;

  std::map<std::uint32_t, std::vector<const Call*>> by_process;
  for (const Call& call : trace.all<Call>()) {
    if (issues[call.thread.value] && scope.includes(call.start)) {
      by_process[trace[call.thread].process.value].push_back(&call);
    }
  }
  std::vector<Nanos> total(issues.size());
  std::vector<Nanos> together(issues.size());
  for (auto& [process, calls] : by_process) {
    std::ranges::sort(calls, {}, &Call::start);
    const Call* longest = calls.front();
    Nanos credited = longest->start;
    for (const Call* call : calls) {
      total[call->thread.value] += call->duration;
      const Nanos shared_until = std::min(end_of(*call), end_of(*longest));
      if (call->thread != longest->thread && shared_until > call->start) {
        together[call->thread.value] += shared_until - call->start;
        together[longest->thread.value] +=
            std::max<Nanos>(0, shared_until - std::max(credited, call->start));
        credited = std::max(credited, shared_until);
      }
      if (end_of(*call) > end_of(*longest)) longest = call;
    }
  }
  for (std::size_t i = 0; i < issues.size(); ++i)
    concurrent[i] = ratio(together[i], total[i]) >= least_concurrency;
  return concurrent;
}

}  // namespace warpwise
