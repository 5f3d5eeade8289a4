#include "analysis/replay/loops.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>

#include "analysis/model/quantile.hpp"

namespace warpwise {
namespace {

constexpr std::int64_t least_iterations = 3;
constexpr std::size_t most_loops = 16;

// An inner loop stands for the outer one if it has this share of its time.
constexpr double inner_share = 0.8;

// An early iteration is warm-up if it takes this many times the typical one.
constexpr Nanos warm_up_factor = 3;

using Hash = std::uint64_t;

Hash mixed(Hash value) {
  value = (value ^ (value >> 31)) * 0x9e3779b97f4a7c15;
  return value ^ (value >> 29);
}

// From one call to the next of its kind in the same thread.
struct Iteration {
  Index first = 0;
  Index next = 0;
  Hash calls = 0;  // Their sum, which does not depend on where in the body the count starts.
};

struct Candidate {
  std::vector<Iteration> iterations;
  Nanos time = 0;
};

class LoopFinder {
 public:
  LoopFinder(const Trace& trace, const RebuiltRun& run)
      : trace_(trace), run_(run), steps_(run.program.steps) {}

  std::vector<Loop> run() {
    std::vector<Candidate> candidates = find_candidates();
    std::vector<Loop> loops;
    while (!candidates.empty() && loops.size() < most_loops) {
      const auto enough = static_cast<Nanos>(
          inner_share *
          static_cast<double>(std::ranges::max_element(candidates, {}, &Candidate::time)->time));
      const Candidate& best =
          *std::ranges::max_element(candidates, {}, [&](const Candidate& candidate) {
            return std::tuple(candidate.time >= enough, candidate.iterations.size(),
                              ~candidate.iterations.front().first);
          });
      const Loop loop = loops.emplace_back(describe(best.iterations));
      std::erase_if(candidates, [&](const Candidate& other) {
        return other.iterations.front().first < loop.last_step &&
               other.iterations.back().next > loop.first_step;
      });
    }
    std::ranges::sort(loops, {}, &Loop::first_step);
    return loops;
  }

 private:
  Nanos time_of(const Iteration& iteration) const {
    return run_.observed.steps[iteration.next].start - run_.observed.steps[iteration.first].start;
  }

  // Calls that issue no work come and go with caches and polling.
  Hash kind_of(const Step& step) const {
    const Work& work = run_.work[step.first_task];
    const Hash what = work.kind == WorkKind::kernel
                          ? shape_of(trace_, work).function.value
                          : ~static_cast<Hash>(run_.program.tasks[step.first_task].engine);
    return mixed(mixed(mixed(what + 1) + trace_[step.call].site.value) +
                 trace_[step.call].name.value);
  }

  std::vector<Candidate> find_candidates() const {
    struct ThreadState {
      Hash sum = 0;
      std::unordered_map<Hash, std::pair<Index, Hash>>
          last;  // By kind: its step, and the sum then.
    };
    std::vector<ThreadState> threads(run_.program.threads);
    std::unordered_map<Hash, std::vector<Iteration>> by_kind;
    for (Index index = 0; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      if (!step.call || step.task_count == 0) continue;
      const Hash kind = kind_of(step);
      ThreadState& thread = threads[step.thread];
      const auto [last, is_new] = thread.last.try_emplace(kind);
      if (!is_new)
        by_kind[kind].push_back({last->second.first, index, thread.sum - last->second.second});
      last->second = {index, thread.sum};
      thread.sum += kind;
    }
    std::vector<Candidate> candidates;
    for (auto& [kind, iterations] : by_kind) {
      if (std::ssize(iterations) + 1 < least_iterations) continue;
      const Hash usual = majority(iterations);
      Nanos time = 0;
      std::size_t alike = 0;
      for (const Iteration& iteration : iterations) {
        if (iteration.calls != usual) continue;
        time += time_of(iteration);
        ++alike;
      }
      if (alike * 2 > iterations.size()) candidates.push_back({std::move(iterations), time});
    }
    return candidates;
  }

  // Boyer and Moore's vote.
  static Hash majority(const std::vector<Iteration>& iterations) {
    Hash leader = 0;
    std::int64_t lead = 0;
    for (const Iteration& iteration : iterations) {
      if (lead == 0) leader = iteration.calls;
      lead += iteration.calls == leader ? 1 : -1;
    }
    return leader;
  }

  Loop describe(const std::vector<Iteration>& iterations) const {
    std::vector<Nanos> times;
    std::set<Index> threads;
    Loop loop{.first_step = none};
    for (const Iteration& iteration : iterations) {
      times.push_back(time_of(iteration));
      threads.insert(steps_[iteration.first].thread);
      loop.first_step = std::min(loop.first_step, iteration.first);
    }
    loop.iterations = std::ssize(iterations) + std::ssize(threads);
    loop.typical_time = quantile(times, 0.5);
    loop.steady_step = loop.first_step;
    // A slow iteration is warm-up only if it is slower than any later one by far, too.
    const auto early = iterations.begin() + std::max<std::ptrdiff_t>(1, std::ssize(iterations) / 5);
    Nanos slowest_later = 0;
    for (auto later = early; later != iterations.end(); ++later)
      slowest_later = std::max(slowest_later, time_of(*later));
    for (auto iteration = iterations.begin(); iteration != early; ++iteration) {
      if (time_of(*iteration) > warm_up_factor * slowest_later) loop.steady_step = iteration->next;
    }
    // The last iteration has no next one to end it.
    const Iteration& last = iterations.back();
    loop.last_step = std::min<Index>(last.next + (last.next - last.first) - 1,
                                     static_cast<Index>(steps_.size() - 2));
    for (Index task = steps_[loop.first_step].first_task;
         task < steps_[loop.last_step + 1].first_task; ++task)
      loop.kernel_time += run_.program.tasks[task].engine == Engine::compute
                              ? run_.program.tasks[task].duration
                              : 0;
    // One that ends a turn of an outer loop has that loop's calls too.
    const auto usual = std::ranges::find(iterations | std::views::reverse, majority(iterations),
                                         &Iteration::calls);
    loop.site = body_site(*usual);
    return loop;
  }

  Id<Site> body_site(const Iteration& iteration) const {
    std::set<std::vector<Id<Site>>> chains;  // Outermost caller first.
    for (Index index = iteration.first; index < iteration.next; ++index) {
      const Step& step = steps_[index];
      if (!step.call || step.thread != steps_[iteration.first].thread) continue;
      std::vector<Id<Site>> chain;
      for (Id<Site> site = trace_[step.call].site; site; site = trace_[site].caller)
        chain.insert(chain.begin(), site);
      if (!chain.empty() && trace_[chain.back()].line > 0) chains.insert(chain);
    }
    if (chains.empty()) return {};
    for (std::size_t depth = 0;; ++depth) {
      std::map<std::int32_t, Id<Site>> lines;
      bool is_innermost = false;
      for (const std::vector<Id<Site>>& chain : chains) {
        lines.emplace(trace_[chain[depth]].line, chain[depth]);
        is_innermost = is_innermost || chain.size() == depth + 1;
      }
      const auto is_elsewhere = [&](const auto& line) {
        return trace_[line.second].function != trace_[lines.begin()->second].function;
      };
      if (std::ranges::any_of(lines, is_elsewhere))
        return depth > 0 ? (*chains.begin())[depth - 1] : Id<Site>();
      if (is_innermost || lines.size() > 1) return lines.begin()->second;
    }
  }

  const Trace& trace_;
  const RebuiltRun& run_;
  const std::vector<Step>& steps_;
};

}  // namespace

std::vector<Loop> find_loops(const Trace& trace, const RebuiltRun& run) {
  return LoopFinder(trace, run).run();
}

}  // namespace warpwise
