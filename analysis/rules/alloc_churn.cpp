// Memory is allocated and freed over and over. Both are slow, and a free waits for the GPU.
#include <algorithm>

#include "analysis/model/units.hpp"
#include "analysis/replay/edits.hpp"
#include "analysis/rules/suspects.hpp"

namespace warpwise {

namespace {

// Libraries allocate and free a few buffers while they start.
constexpr std::int64_t least_outside_loops = 20;

}  // namespace

Verdict find_alloc_churn(const Replay& replay, AdviceText& text) {
  const Program& program = replay.program();
  const Suspects frees =
      Suspects(replay, [](const Step& step) { return step.role == Role::release; }).keep_repeated();
  const Suspects allocations = Suspects(replay, [](const Step& step) {
                                 return step.role == Role::allocate;
                               }).keep_repeated();
  if (frees.empty() || allocations.empty()) return text("ruled_out.none");
  // No directive changes what its runtime allocates for a region's arguments.
  if (replay.language() == Language::openacc) return text("ruled_out.untold");

  // What is allocated before any free, or freed after the last allocation, is needed once anyway.
  std::vector<Index> steps;
  std::ranges::merge(allocations.steps(), frees.steps(), std::back_inserter(steps));
  std::erase_if(steps, [&](Index step) {
    return step < frees.steps().front() || step > allocations.steps().back();
  });
  const Suspects churn(replay, std::move(steps));
  if (churn.count() < (churn.loop() ? least_repeats : least_outside_loops))
    return text("ruled_out.none");

  const std::int64_t waits =
      std::ranges::count_if(churn.steps(), [&](Index step) { return program.steps[step].waits(); });
  churn.describe(
      text.set("allocations", format_count(allocations.count()))
          .set("allocation_time", format_time(allocations.traced_time() / allocations.count()))
          .set("free_time", format_time(frees.traced_time() / frees.count())));
  Finding finding = churn.finding(text);
  finding.evidence = {text("evidence.time")};
  if (waits > 0) finding.evidence.push_back(text("evidence.waits"));
  finding.figures["allocations"] = allocations.count();
  return Suspicion{finding, {churn.each(remove_slow_call)}};
}

}  // namespace warpwise
