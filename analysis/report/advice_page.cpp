#include "analysis/report/advice_page.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <sstream>

#include "analysis/model/units.hpp"
#include "analysis/report/kernel_text.hpp"
#include "analysis/report/text_report.hpp"

namespace warpwise {
namespace {

constexpr std::size_t most_callers_shown = 2;
constexpr double bar_width = 40;

void write_forecast(Page& page, const Forecast& forecast) {
  page.line().paragraph(
      "",
      fmt::format("Where the time goes: about {} without the tracer", format_time(forecast.time)),
      Emphasis::strong);
  const std::vector<std::int64_t> shares = percentages(forecast.breakdown);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (shares[i] == 0) continue;
    const auto bar = static_cast<std::size_t>(std::ceil(bar_width * ratio(shares[i], 100)));
    page.line(fmt::format("   {:<12}{:>8}{:>5}%  {:#<{}}", Labels<Activity>::texts[i],
                          format_time(forecast.breakdown.times[i]), shares[i], "", bar));
  }
  if (forecast.main_loop)
    page.paragraph("   ", fmt::format("Most GPU work is in {}.", describe(*forecast.main_loop)));
  if (!forecast.is_calibrated)
    page.paragraph(
        "   ", "The trace has no calibration, so costs are estimated from it and ranges are wider.",
        Emphasis::faint);
}

void write_plan(Page& page, const std::vector<PlannedFix>& plan) {
  if (plan.size() < 2) return;
  page.line().line("Together, in this order", Emphasis::strong);
  for (const PlannedFix& fix : plan)
    page.line(fmt::format("   {:<4}{:<17}{}", &fix == plan.data() ? "" : "and", fix.rule,
                          describe(fix.speedup)));
}

void write_code(Page& page, const std::string& code, char sign, Emphasis emphasis) {
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);)
    page.line(fmt::format("     {} {}", sign, line), emphasis);
}

void write_place(Page& page, const BlamedPlace& blamed) {
  const Place& place = blamed.place;
  const std::string where = describe(place);
  page.paragraph("   * ", fmt::format("{}{}{}", where, where.empty() ? "" : ": ",
                                      shortened(blamed.what, 160)));
  if (!place.source.empty()) page.line("       | " + place.source);
  for (std::size_t i = 0; i < std::min(most_callers_shown, place.callers.size()); ++i) {
    page.line("       called from " + describe(place.callers[i]), Emphasis::faint);
  }
}

void write_remedy(Page& page, const Remedy& remedy) {
  page.paragraph("   ", remedy.text);
  write_code(page, remedy.before, '-', Emphasis::removed);
  write_code(page, remedy.after, '+', Emphasis::added);
}

void write_finding(Page& page, std::size_t rank, const Finding& finding, bool imported) {
  page.line()
      .paragraph(fmt::format("{}. ", rank), fmt::format("{} [{}]", finding.title, finding.rule),
                 Emphasis::strong)
      .paragraph("   ", finding.cause);
  if (const std::string gain = describe(finding.gain); !gain.empty())
    page.paragraph("   ", gain, Emphasis::added);
  page.line().line("   Evidence", Emphasis::strong);
  for (const std::string& sentence : finding.evidence) page.paragraph("   * ", sentence);
  if (!finding.places.empty())
    page.line(finding.loop ? "   Where: in " + describe(*finding.loop) : "   Where",
              Emphasis::strong);
  for (const BlamedPlace& place : finding.places) write_place(page, place);
  if (!finding.places.empty() &&
      std::ranges::none_of(finding.places, [](const BlamedPlace& blamed) {
        return blamed.place.location.line > 0;
      })) {
    page.paragraph("     ",
                   imported
                       ? "For files and lines, run the program under `warpwise record`."
                       : "For files and lines, compile the host code with -g and record again.",
                   Emphasis::faint);
  }
  write_remedy(page.line("   Remedy", Emphasis::strong), finding.remedy);
  if (!finding.fixes.empty() && finding.reruns.empty() && !imported) {
    page.paragraph("   ",
                   fmt::format("Measure it before you edit: warpwise try --fix {} -- PROGRAM",
                               name_of(finding.fixes, ",")),
                   Emphasis::faint);
  }
  if (!finding.reruns.empty()) page.line("   Measured", Emphasis::strong);
  for (const Rerun& rerun : finding.reruns) page.paragraph("   * ", describe(rerun));
}

void write_kernels(Page& page, const Advice& advice) {
  if (advice.offers_deep) {
    page.line()
        .paragraph(
            "", "Kernels hold most of the time. To learn what holds each back, and at which line:",
            Emphasis::strong)
        .line("   warpwise record --deep -- PROGRAM");
  }
  if (!advice.kernels.empty()) page.line().line("Inside the kernels", Emphasis::strong);
  for (const KernelReport& kernel : advice.kernels) {
    page.paragraph("   * ",
                   fmt::format("{}: {}", shortened(kernel.name, 160), describe_time(kernel)))
        .paragraph("     ", kernel.verdict);
    if (!kernel.is_measured) continue;
    page.paragraph("     ", "Busy: " + describe_units(kernel), Emphasis::faint)
        .paragraph("     ", "Waits for: " + describe_waits(kernel.stalls), Emphasis::faint);
  }
}

}  // namespace

std::string describe(const Repetition& loop) {
  const std::string where = file_and_line(loop.place.location);
  return fmt::format("{}, {}", where.empty() ? "a loop" : "the loop at " + where,
                     how_often(loop.iterations));
}

// By largest remainder.
std::vector<std::int64_t> percentages(const Breakdown& breakdown) {
  const Nanos total = std::reduce(breakdown.times.begin(), breakdown.times.end());
  std::vector<std::int64_t> shares(breakdown.times.size());
  std::vector remainders(std::from_range, std::views::transform(breakdown.times, [&](Nanos time) {
                           return 100 * ratio(time, total);
                         }));
  for (int percent = 0; percent < 100; ++percent) {
    const auto largest = std::ranges::max_element(remainders);
    --*largest;
    ++shares[static_cast<std::size_t>(largest - remainders.begin())];
  }
  return shares;
}

std::string describe(const Speedup& speedup) {
  return fmt::format("{}x ({} to {})", format_factor(speedup.expected), format_factor(speedup.low),
                     format_factor(speedup.high));
}

std::string headline_of(const Finding& finding) {
  const Gain& gain = finding.gain;
  if (is_failure(finding)) return "Fails";
  if (gain.steady_at_most) return "up to " + format_factor(*gain.steady_at_most) + "x in the loop";
  if (!gain.speedup)
    return gain.at_most ? "up to " + format_factor(*gain.at_most) + "x" : "Gain unknown";
  return format_factor(gain.steady.value_or(*gain.speedup).expected) +
         (gain.steady          ? "x in the loop"
          : gain.after.empty() ? "x"
                               : "x more");
}

std::string describe(const Gain& gain) {
  const std::string on_top =
      gain.after.empty() ? ""
                         : fmt::format(" more, once {} {} fixed", fmt::join(gain.after, " and "),
                                       gain.after.size() > 1 ? "are" : "is");
  if (gain.at_most) {
    const std::string in_loop =
        gain.steady_at_most
            ? fmt::format(", or {}x past start-up and warm-up", format_factor(*gain.steady_at_most))
            : "";
    return fmt::format("Gain: at most {}x{}{}; how much of that is in reach is unknown.",
                       format_factor(*gain.at_most), on_top, in_loop);
  }
  if (!gain.speedup) return {};
  std::string text = "Predicted gain: " + describe(*gain.speedup) + on_top;
  if (gain.alone)
    text += fmt::format(", with the remedy of {}; {}x without", fmt::join(gain.includes, " and "),
                        format_factor(gain.alone->expected));
  text += '.';
  if (gain.steady) text += fmt::format(" Past start-up and warm-up: {}.", describe(*gain.steady));
  return text;
}

std::string describe(Results results) {
  return results == Results::same ? "with the same results"
                                  : fmt::format("results {}", label(results));
}

std::string describe(const Rerun& rerun) {
  if (!rerun.speedup) {
    const bool ran =
        rerun.verdict != VariantVerdict::failed && rerun.verdict != VariantVerdict::skipped;
    return fmt::format("{}: {}", rerun.variant,
                       ran ? "runs without failing" : label(rerun.verdict));
  }
  const std::string own_part =
      rerun.parent.empty() ? ""
                           : fmt::format(" in all and {}x over {}",
                                         format_factor(rerun.over_parent.expected), rerun.parent);
  return fmt::format("{}: {}{}, {}, {}", rerun.variant, describe(*rerun.speedup), own_part,
                     label(rerun.verdict), describe(rerun.results));
}

std::string describe_measured(const Finding& finding) {
  const Rerun* best = best_rerun(finding);
  if (best == nullptr) return {};
  return fmt::format("Measured {}with {}.", best->follows_remedy ? "" : "beyond this remedy, ",
                     describe(*best));
}

std::vector<RuledOut> grouped_by_reason(const std::vector<RuledOut>& ruled_out) {
  std::vector<RuledOut> groups;
  for (RuledOut entry : ruled_out) {
    if (entry.is_absent) entry.reason = "No sign of it.";
    const auto same = std::ranges::find(groups, entry.reason, &RuledOut::reason);
    same != groups.end() ? void(same->rule += ", " + entry.rule) : groups.push_back(entry);
  }
  std::ranges::stable_sort(groups, {}, [](const RuledOut& group) {
    return std::pair(group.is_absent, group.is_unknown());
  });
  return groups;
}

void write_edit(Page& page, const SourceEdit& edit) {
  for (const BlamedPlace& place : edit.places) write_place(page, place);
  write_remedy(page, edit.remedy);
  page.paragraph("   ", describe_condition(edit));
}

std::string describe_condition(const SourceEdit& edit) {
  return "Safe if this holds: " + edit.condition;
}

void write_advice(Page& page, const Advice& advice) {
  write_overview(page, advice.overview);
  if (advice.overview.gpu_available == 0 && advice.findings.empty()) return;
  if (advice.forecast.time > 0) write_forecast(page, advice.forecast);
  if (advice.findings.empty()) page.line().line("No finding.", Emphasis::strong);
  for (std::size_t i = 0; i < advice.findings.size(); ++i)
    write_finding(page, i + 1, advice.findings[i], advice.overview.imported);
  write_plan(page, advice.forecast.plan);
  write_kernels(page, advice);
  if (!advice.ruled_out.empty()) page.line().line("Ruled out", Emphasis::strong);
  for (const RuledOut& entry : grouped_by_reason(advice.ruled_out))
    page.paragraph("   * ", fmt::format("{}: {}", entry.rule, entry.reason));
}

}  // namespace warpwise
