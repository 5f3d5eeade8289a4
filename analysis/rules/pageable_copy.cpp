// Copies from and to ordinary memory pass through a buffer of the driver's, at the host's pace.
#include <map>
#include <set>

#include "analysis/model/units.hpp"
#include "analysis/replay/edits.hpp"
#include "analysis/replay/waits.hpp"
#include "analysis/rules/suspects.hpp"

namespace warpwise {
namespace {

// Where the trace has no pinned copy to go by. PCIe systems range from under 2 to over 5.
constexpr Nanos assumed_gain_of_pinning = 2;

bool is_large(const Replay& replay, const Step& step) {
  return replay.copy(step)->bytes > inlined_copy_bytes;
}

void pin(const Replay& replay, Program& program, Step& step) {
  const Costs& costs = replay.costs();
  Task& task = program.tasks[step.first_task];
  if (!std::exchange(task.is_pageable, false) || !is_large(replay, step)) return;
  const double pace = pinned_pace(task.engine, costs);
  const Nanos pageable = std::max(task.duration + step.finish, step.issue);
  retime_copy(program, step,
              pace > 0
                  ? std::min(pageable, costs.shortest_work + scaled(replay.copy(step)->bytes, pace))
                  : pageable / assumed_gain_of_pinning,
              costs);
  step.action = is_async(replay.name(step)) ? Action::nothing : Action::await_stream;
  step.target = task.stream;
  warm_what_follows(replay, program, step);
}

// Without a data region, an OpenACC compute region copies its arrays each time.
Suspects implicit_copies(const Replay& replay) {
  if (replay.language() != Language::openacc) return Suspects(replay);
  const auto line_of = [&](const Step& step) {
    const Id<Site> site = replay.call(step).site;
    return site ? std::pair(replay.trace()[site].file, replay.trace()[site].line)
                : std::pair(Id<String>(), 0);
  };
  std::set<std::pair<Id<String>, int>> regions;
  for (const Step& step : replay.program().steps) {
    if (step.role == Role::launch && line_of(step).second > 0) regions.insert(line_of(step));
  }
  return Suspects(replay,
                  [&](const Step& step) {
                    return replay.copy(step) != nullptr && is_large(replay, step) &&
                           regions.contains(line_of(step));
                  })
      .keep_repeated();
}

// The first region's uploads and the last one's downloads stay.
Fix keep_on_device(const Replay& replay, const Suspects& copies) {
  std::vector<Index> between = copies.steps();
  const auto engine = [&](Index step) {
    return replay.program().tasks[replay.program().steps[step].first_task].engine;
  };
  while (!between.empty() && engine(between.back()) == Engine::download) between.pop_back();
  between.erase(between.begin(), std::ranges::find(between, Engine::download, engine));
  if (between.empty()) return {[](Program&) {}};
  // Each region also allocates room for them.
  std::vector<bool> is_for_array(replay.trace().all<Call>().size() + 1);
  for (const Allocation& allocation : replay.trace().all<Allocation>())
    is_for_array[allocation.call.value] = allocation.bytes > inlined_copy_bytes;
  const Index last = between.back();
  for (Index step = between.front(); step < last; ++step) {
    if (const Id<Call> call = replay.program().steps[step].call; call && is_for_array[call.value])
      between.push_back(step);
  }
  return {Suspects(replay, between).each(remove_slow_call)};
}

}  // namespace

Verdict find_pageable_copy(const Replay& replay, AdviceText& text) {
  const auto is_pageable = [&](const Step& step) {
    return replay.copy(step) != nullptr && replay.program().tasks[step.first_task].is_pageable;
  };
  Suspects all(replay, is_pageable);
  if (all.empty()) return text("ruled_out.none");

  // Pinning a buffer takes longer than copying it, so only one that is used again gains.
  std::map<std::pair<Id<Site>, std::int64_t>, std::int64_t> uses;
  const auto buffer = [&](const Step& step) {
    return std::pair(replay.call(step).site, replay.copy(step)->bytes);
  };
  for (const Index step : all.steps()) ++uses[buffer(replay.program().steps[step])];
  const auto is_reused = [&](const Step& step) {
    const Index index = replay.program().index_of(step);
    return is_pageable(step) && (uses[buffer(step)] >= least_repeats ||
                                 (replay.has_steady_state() && replay.is_steady(index)));
  };
  const Suspects reused(replay, is_reused);
  if (reused.empty()) {
    all.describe(text.set("bytes", format_bytes(all.bytes())));
    return text("ruled_out.once");
  }

  const Suspects implicit = implicit_copies(replay);
  const Suspects large(replay,
                       [&](const Step& step) { return is_reused(step) && is_large(replay, step); });
  const Suspects& blamed = !implicit.empty() ? implicit : !large.empty() ? large : reused;
  const double pace = replay.costs().upload_pace;
  const Nanos time = blamed.path_time();
  blamed.describe(text.set("bytes", format_bytes(blamed.bytes()))
                      .set("each", format_bytes(blamed.bytes() / blamed.count()))
                      .set("rate", format_bytes(1e9 * ratio(blamed.bytes(), time)))
                      .set("pinned_rate", format_bytes(pace > 0 ? 1e9 / pace : 0)));
  Finding finding = blamed.finding(text, implicit.empty() ? "" : "implicit");
  finding.evidence = {text("evidence.time")};
  finding.figures["bytes"] = blamed.bytes();
  if (!implicit.empty()) {
    Fix fix = keep_on_device(replay, implicit);
    fix.is_imitable = false;
    return Suspicion{finding, fix};
  }
  finding.evidence.push_back(text(pace > 0 ? "evidence.rates" : "evidence.assumed"));
  return Suspicion{finding, {reused.each(pin), {}, pace > 0 ? Fix::firm : Fix::rough}};
}

}  // namespace warpwise
