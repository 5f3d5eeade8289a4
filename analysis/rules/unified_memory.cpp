// Managed memory moves a few pages at a time, whenever a kernel or the host trips over one.
#include <algorithm>

#include "analysis/model/occupancy.hpp"
#include "analysis/model/units.hpp"
#include "analysis/replay/edits.hpp"
#include "analysis/rules/suspects.hpp"

namespace warpwise {
namespace {

// Migrations that lie closer than this belong to one series of faults, and the time between them
// goes to handling those.
constexpr Nanos longest_fault = 250'000;

// A prefetch also has to unmap and map the pages.
constexpr double prefetch_to_copy = 2;

// On the host, mapping them stays a large part of each fault.
constexpr Nanos host_fault_to_saving = 2;

struct Faults {
  Nanos time = 0;
  std::int64_t bytes = 0;
  std::int64_t count = 0;
};

class Migrations {
 public:
  explicit Migrations(std::vector<Migration> all) : all_(std::move(all)) {
    std::ranges::sort(all_, {}, &Migration::start);
  }

  Faults within(Interval time, Direction direction) const {
    Faults faults;
    Nanos reached = time.start;
    for (auto moved = std::ranges::lower_bound(all_, time.start, {}, &Migration::start);
         moved != all_.end() && moved->start < time.end; ++moved) {
      if (moved->direction != direction) continue;
      faults.time +=
          overlap({std::max(reached, moved->start - longest_fault), end_of(*moved)}, time);
      reached = std::max(reached, end_of(*moved));
      faults.bytes += moved->bytes;
      ++faults.count;
    }
    return faults;
  }

 private:
  std::vector<Migration> all_;
};

struct Saving {
  Index step;
  Index task;  // None for the host's code before the step.
  Nanos time;
};

}  // namespace

Verdict find_unified_memory(const Replay& replay, AdviceText& text) {
  const Trace& trace = replay.trace();
  if (replay.scope().migrations().empty())
    return text(was_collected(trace, RecordKind::migrations) ? "ruled_out.none"
                                                             : "ruled_out.unknown");

  const Migrations migrations(replay.scope().migrations());
  const Program& program = replay.program();
  std::vector<Saving> savings;
  std::vector<Index> steps;
  Faults all;
  bool is_bound = false;
  const auto add = [&](Index step, Index task, const Faults& faults, Nanos saved) {
    if (faults.count == 0) return;
    savings.push_back({step, task, std::max<Nanos>(0, saved)});
    if (steps.empty() || steps.back() != step) steps.push_back(step);
    all = {all.time + faults.time, all.bytes + faults.bytes, all.count + faults.count};
  };
  for (const Step& step : program.steps) {
    if (!step.call) continue;
    const Index index = program.index_of(step);

    if (!step.is_dispatch) {
      const Faults faults = migrations.within(replay.stretch_before(step), Direction::to_host);
      add(index, none, faults, faults.time / host_fault_to_saving);
    }
    for (Index task = step.first_task; task < step.first_task + step.task_count; ++task) {
      if (replay.work(task).kind != WorkKind::kernel) continue;
      const Faults faults = migrations.within(interval_of(replay.work(task)), Direction::to_device);
      // A small grid may be slow anyway, and then the time between migrations is its own.
      const Work& kernel = replay.work(task);
      is_bound = is_bound || (faults.count > 0 && grid_blocks(shape_of(trace, kernel)) <
                                                      trace[device_of(trace, kernel)].sm_count);
      const double pace = replay.costs().upload_pace;
      add(index, task, faults,
          faults.time -
              (pace > 0 ? scaled(faults.bytes, prefetch_to_copy * pace) : faults.time / 4));
    }
  }
  if (savings.empty()) return text("ruled_out.prefetched");

  text.set("migrations", format_count(all.count))
      .set("bytes", format_bytes(all.bytes))
      .set("each", format_bytes(all.bytes / all.count))
      .set("part", describe_part(replay, all.time))
      .set("rate", format_bytes(1e9 * ratio(all.bytes, all.time)));
  Finding finding = Suspects(replay, std::move(steps)).finding(text);
  finding.evidence = {text("evidence.time"), text("evidence.rate")};
  finding.figures = {{"migrations", all.count}, {"bytes", all.bytes}};
  const auto prefetch = [savings = std::move(savings)](Program& edited) {
    for (const auto& [step, task, time] : savings)
      (task == none ? edited.steps[step].host : edited.tasks[task].duration) -= time;
  };
  return Suspicion{finding, {prefetch, {}, is_bound ? Fix::bound : Fix::firm}};
}

}  // namespace warpwise
