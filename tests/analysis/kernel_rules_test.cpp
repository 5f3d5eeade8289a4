// The kernel rules on made-up measurements, of a GPU unlike the one of the recordings.
#include <fmt/format.h>

#include <cmath>
#include <set>

#include "analysis/kernel/measured_kernel.hpp"
#include "analysis/report/advice_page.hpp"
#include "analysis/report/json_report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/made_up_kernel.hpp"
#include "tests/support/random.hpp"

namespace warpwise::test {
namespace {

TEST_CASE("a wait counts for the load that it waits for", "[kernels]") {
  MadeUpKernel made;
  made.add("LDG.E.128 R4, desc[UR4][R2.64]", 1, coalesced)
      .add("LDG.E R8, desc[UR4][R2.64+0x10]", 1, coalesced)
      .add("LDS R9, [R0]", 1, {.shared_passes = 1, .ideal_shared_passes = 1})
      .add("@P0 FADD R1, R7, R9", 1)
      .wait("long_scoreboard", 50)
      .wait("short_scoreboard", 7)
      .add("STG.E desc[UR4][R2.64], R8", 1, coalesced)
      .wait("long_scoreboard", 20)
      .wait("lg_throttle", 3);
  const std::vector<Operation> code = operations_of(made.trace, {1});
  CHECK(code[0].stalls[Wait::memory] == 50);
  CHECK(code[1].stalls[Wait::memory] == 20);
  CHECK(code[2].stalls[Wait::shared] == 7);
  CHECK(code[3].stalls.total() == 1);
  CHECK(code[4].stalls[Wait::memory_queue] == 3);
}

TEST_CASE("a kernel's gain is carried to the program, and no further than its share", "[kernels]") {
  MadeUpKernel alone;
  MadeUpKernel half(ms);
  add_strided_read(alone);
  add_strided_read(half);
  const Finding finding = alone.advice().findings.at(0);
  CHECK(finding.rule == "uncoalesced");
  CHECK(finding.places.at(0).place.location.line == 1);
  const Speedup whole = finding.gain.speedup.value();
  CHECK((whole.low < 8 && 8 < whole.high && whole.high <= 3 * whole.low));
  const Speedup diluted = half.advice().findings.at(0).gain.speedup.value();
  CHECK(std::abs(diluted.expected - 2 / (1 + 1 / whole.expected)) < 0.02);
  CHECK(diluted.high < 2);
}

TEST_CASE("a kernel that fills the bus is done only if it moves nothing twice", "[kernels]") {
  const double allocated_share = GENERATE(1.0, 0.25);
  MadeUpKernel made;
  made.add("LDG.E R4, desc[UR4][R2.64]", 45, coalesced)
      .add("FADD R5, R4, R5", 45)
      .wait("long_scoreboard", 1000)
      .count(Metric::bytes_read, bytes_of(45));
  made.trace.add(Allocation{-1,
                            0,
                            static_cast<std::int64_t>(allocated_share * bytes_of(45)),
                            {},
                            {1},
                            MemoryKind::device});
  const Advice advice = made.advice();
  CHECK(advice.kernels.at(0).rule == (allocated_share < 1 ? "bandwidth-bound" : ""));
  CHECK(advice.findings.size() == (allocated_share < 1 ? 1 : 0));
  CHECK(advice.kernels.at(0).verdict.starts_with("It is at its roofline") ==
        (allocated_share == 1));
}

TEST_CASE("state is redundant where a loop keeps its address", "[kernels]") {
  const bool moves_on = GENERATE(false, true);
  MadeUpKernel made;
  made.add("MOV R2, c[0x0][0x210]", 1)
      .add("LDG.E R4, desc[UR4][R2.64]", 20, coalesced)
      .add("FADD R4, R4, 1", 20)
      .wait("long_scoreboard", 1000)
      .add("STG.E desc[UR4][R2.64], R4", 20, coalesced)
      .add(moves_on ? "IMAD.WIDE R2, R0, 0x4, R2" : "IADD3 R0, R0, 0x1, RZ", 20)
      .add("@P0 BRA 0x10", 20);
  for (const Metric metric : {Metric::bytes_read, Metric::bytes_written})
    made.count(metric, bytes_of(moves_on ? 20 : 1));
  for (const Metric metric : {Metric::l2_sectors_read, Metric::l2_sectors_written})
    made.count(metric, bytes_of(20) / 32);
  CHECK(made.count(Metric::l2, 80).advice().kernels.at(0).rule ==
        (moves_on ? "" : "redundant-traffic"));
}

TEST_CASE("double is slow math only on a GPU that is slow at it", "[kernels]") {
  const Nanos slowness = GENERATE(2, 64);
  MadeUpKernel made(0, slowness);
  made.add("DFMA R2, R2, R4, R6", 100)
      .wait("math_pipe_throttle", 2000)
      .count(Metric::fp64, 95)
      .count(Metric::issue, 95.0 / static_cast<double>(slowness));
  const Advice advice = made.advice();
  REQUIRE(advice.findings.size() == (slowness == 64 ? 1 : 0));
  if (slowness == 64)
    CHECK_THAT(advice.findings[0].title, ContainsSubstring("in double on a GPU that is 64"));
}

TEST_CASE("the time that counting adds to a short kernel is not the kernel's", "[kernels]") {
  const auto [traced, counted, own] = GENERATE(table<Nanos, double, double>(
      {{2400, 5300, 2400}, {9000, 5300, 5300}, {900 * us, 1000 * us, 997 * us}}));
  MadeUpKernel made;
  made.trace[Id<Kernel>{1}].duration = traced;
  made.count(Metric::duration, counted).count(Metric::l2, 20);
  const MeasuredKernel kernel(made.trace, made.trace[Id<Profile>{1}]);
  CHECK(kernel.time == own);
  CHECK(kernel.demand[GpuUnit::l2] == counted / 5);
}

TEST_CASE("waste that the kernel does not wait for is no finding", "[kernels]") {
  MadeUpKernel made;
  made.add("LDG.E R4, desc[UR4][R2.64]", 1, scattered)
      .add("LDS R9, [R0]", 1, {.shared_passes = 32, .ideal_shared_passes = 1})
      .add("FFMA R5, R4, R5, R9", 1000)
      .wait("not_selected", 5000)
      .count(Metric::fp32, 92)
      .count(Metric::issue, 93)
      .count(Metric::l1, 10)
      .count(Metric::bytes_read, bytes_of(8));
  CHECK(made.advice().findings.empty());
}

TEST_CASE("any measurements give sound ranges and texts, in every language",
          "[kernels][property]") {
  const std::vector<std::string> code{"LDG.E R4, desc[UR4][R2.64]",
                                      "STG.E desc[UR4][R2.64], R4",
                                      "LDL R3, [R1+0x4]",
                                      "STL [R7], R3",
                                      "LDS R2, [R0]",
                                      "ATOMS.CAST.SPIN R5, [R0], R4, R5",
                                      "REDG.E.ADD desc[UR4][R2.64], R5",
                                      "DFMA R2, R2, R4, R6",
                                      "MUFU.RCP64H R3, UR7",
                                      "FCHK P0, R1, R2",
                                      "F2F.F64.F32 R2, R0",
                                      "F2F.F32.F64 R0, R2",
                                      "@P0 BRA 0x10",
                                      "LD.E R4, [R2.64]",
                                      "CALL.ABS.NOINC R8",
                                      "",
                                      "@",
                                      "R R9999 ]["};
  std::set<std::string> seen;
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    MadeUpKernel made(0, 1 + random.below(64));
    made.trace[Id<Profile>{1}].uses_heap = random.below(8) == 0;
    Shape& shape = made.trace[made.trace[Id<Kernel>{1}].shape];
    shape.grid_x = 1 << random.below(16);
    shape.block_x = 1 << random.below(11);
    shape.dynamic_shared_bytes = random.below(2) * random.below(60'000);
    made.trace.add(Allocation{-1, 0, 1 << random.below(30), {}, {1}, MemoryKind::device});
    const auto often_zero = [&](std::int64_t limit) {
      return random.below(3) == 0 ? random.below(limit) : 0;
    };
    for (int left = 1 + random.below(8); left > 0; --left) {
      made.add(code[random.below(code.size())], random.below(100),
               {0, often_zero(33), often_zero(33), 1 + random.below(8), often_zero(9),
                often_zero(33), 1})
          .wait(random.below(2) == 0 ? "long_scoreboard" : "wait", often_zero(10'000));
    }
    for (const Metric metric :
         {Metric::l1, Metric::l2, Metric::atomics, Metric::issue, Metric::fp64, Metric::special})
      made.count(metric, static_cast<double>(often_zero(101)));
    for (const Metric metric : {Metric::bytes_read, Metric::bytes_written, Metric::l2_sectors_read})
      made.count(metric, static_cast<double>(often_zero(500'000'000)));

    Advice advice =
        advise(Scope(made.trace), static_cast<Language>(seed % Labels<Language>::texts.size()));
    Page page(100, false);
    write_advice(page, advice);
    CHECK_THAT(page.text() + advice_json(advice),
               !ContainsSubstring("nan") && !ContainsSubstring("infx"));
    CHECK(advice.findings.size() + advice.ruled_out.size() == rule_names().size());
    for (const Finding& finding : advice.findings) {
      seen.insert(finding.rule);
      const Speedup gain = finding.gain.speedup.value_or(Speedup());
      CHECK((gain.low <= gain.expected && gain.expected <= gain.high && gain.high <= 3 * gain.low));
    }
  }
  CHECK(seen.size() == 11);
}

}  // namespace
}  // namespace warpwise::test
