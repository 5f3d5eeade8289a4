#include "analysis/timeline/facts.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"
#include "tests/support/script.hpp"

namespace warpwise::test {
namespace {

TEST_CASE("lanes hold every event once, and their clusters add up at any grain",
          "[timeline][property]") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    TraceBuilder made;
    const std::array streams{made.stream(StreamKind::legacy), made.stream(StreamKind::blocking)};
    const Id<Shape> shape = made.shape("a");
    const std::uint32_t count = 1 + random.below(3000U);
    std::vector<Interval> all;
    for (std::uint32_t i = 0; i < count; ++i) {
      const Nanos start = random.below(100 * ms);
      all.push_back({start, start + random.below(100 * us)});
      made.kernel({}, streams.at(random.below(2U)), shape, start, all.back().length());
    }
    const Tracks tracks(made.trace);
    std::uint32_t found = 0;
    for (std::uint32_t row = 1; row <= count; ++row)
      found += tracks.find({EventKind::kernel, row}).value().event().row() == row ? 1U : 0U;
    CHECK(found == count);

    const Nanos grain = Nanos{1} << random.below(28);
    Nanos busy = 0;
    Nanos reached = 0;
    std::size_t clusters = 0;
    bool is_in_order = true;
    tracks.all().front().lanes.front().visit(tracks.extent(), grain, [&](const Cluster& cluster) {
      is_in_order = is_in_order && cluster.time.start >= std::exchange(reached, cluster.time.end);
      busy += cluster.busy;
      ++clusters;
    });
    CHECK(is_in_order);
    CHECK(busy == IntervalSet(all).length());
    CHECK(std::cmp_less_equal(clusters, 16 * (100 * ms / grain + 2)));
  }
}

TEST_CASE("the memory curve misses no spike", "[timeline][property]") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Random random(seed);
    TraceBuilder made;
    std::vector<std::int64_t> levels(1 + random.below(200U));
    for (std::size_t i = 0; i < levels.size(); ++i) {
      levels[i] = random.below(1000);
      const std::int64_t change = levels[i] - (i > 0 ? levels[i - 1] : 0);
      made.trace.add(Allocation{
          static_cast<Nanos>(i), 0, std::abs(change), {}, {1}, MemoryKind::device, change < 0});
    }
    const Nanos first = random.below(std::ssize(levels));
    const Nanos last = first + random.below(std::ssize(levels) - first);
    const MemoryCurve curve(made.trace, {1});
    CHECK(curve.peak_during({first, last}) ==
          *std::max_element(levels.begin() + first, levels.begin() + last + 1));
    CHECK(curve.peak() == std::ranges::max(levels));
    CHECK(curve.peak_during({-9, -1}) == 0);
  }
}

TEST_CASE("a gap says why the GPU was idle, and a wait what it waited for", "[timeline]") {
  Script script;
  script.launch(100 * us), script.sync();
  script.made.range(script.thread, "load", script.now(), 900 * us);
  script.compute(900 * us), script.launch(100 * us);
  script.call("cudaMalloc", 2 * ms), script.launch(100 * us), script.launch(100 * us);
  const Tracks tracks(script.made.trace);
  const Causes causes{Scope(script.made.trace)};
  const auto why = [&](std::size_t next) {
    return facts_of_gap(tracks, &causes, {&tracks.all().front(), 0, next}).explanation;
  };
  CHECK_THAT(why(1), ContainsSubstring("in host code, within \"load\""));
  CHECK_THAT(why(2), ContainsSubstring("in cudaMalloc"));
  CHECK_THAT(why(3), ContainsSubstring("already queued"));
  CHECK(causes.blocker_of(Id<Call>{2}) == Event(EventKind::kernel, 1));
  CHECK(causes.is_critical({EventKind::kernel, 1}));
  CHECK_FALSE(causes.is_critical({EventKind::kernel, 2}));  // It runs during the allocation.
  CHECK(search(script.made.trace, "LAUNCH").lanes.front().size() == 4);
}

}  // namespace
}  // namespace warpwise::test
