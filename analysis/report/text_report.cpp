#include "analysis/report/text_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "analysis/model/units.hpp"
#include "analysis/report/experiment_text.hpp"

namespace warpwise {
namespace {

constexpr std::size_t most_callers_shown = 2;
constexpr std::size_t narrowest_text_column = 28;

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

void write_finding(Page& page, std::size_t rank, const Finding& finding, bool imported) {
  page.line()
      .paragraph(fmt::format("{}. ", rank), fmt::format("{} [{}]", finding.title, finding.rule),
                 Emphasis::strong)
      .paragraph("   ", finding.cause)
      .line()
      .line("   Evidence", Emphasis::strong);
  for (const std::string& sentence : finding.evidence) page.paragraph("   * ", sentence);
  page.line("   Where", Emphasis::strong);
  for (const BlamedPlace& place : finding.places) write_place(page, place);
  if (std::ranges::none_of(finding.places, [](const BlamedPlace& blamed) {
        return blamed.place.location.line > 0;
      })) {
    page.paragraph("     ",
                   imported
                       ? "For files and lines, run the program under `warpwise record`."
                       : "For files and lines, compile the host code with -g and record again.",
                   Emphasis::faint);
  }
  page.line("   Remedy", Emphasis::strong).paragraph("   ", finding.remedy.text);
  write_code(page, finding.remedy.before, '-', Emphasis::removed);
  write_code(page, finding.remedy.after, '+', Emphasis::added);
  if (!finding.reruns.empty()) page.line("   Measured", Emphasis::strong);
  for (const Rerun& rerun : finding.reruns) page.paragraph("   * ", describe(rerun));
}

std::string format_cell(const Cell& cell, Unit unit) {
  if (const auto* text = std::get_if<std::string>(&cell)) return printable(*text);
  if (const auto* real = std::get_if<double>(&cell)) {
    return unit == Unit::share ? format_share(*real) : format_bytes(*real) + "/s";
  }
  const auto* whole = std::get_if<std::int64_t>(&cell);
  if (whole == nullptr) return "?";
  return unit == Unit::time    ? format_time(*whole)
         : unit == Unit::bytes ? format_bytes(*whole)
                               : format_count(*whole);
}

}  // namespace

void write_overview(Page& page, const Overview& overview) {
  page.paragraph(
      "",
      fmt::format("{}{}{}", fmt::join(overview.programs, ", "),
                  overview.devices.empty() ? "" : " on ", fmt::join(overview.devices, ", ")),
      Emphasis::strong);
  std::string counts = fmt::format(
      "{}, {}, {} and {}.", count_of(overview.kernels, "kernel", "kernels"),
      count_of(overview.copies, "copy", "copies"), count_of(overview.memsets, "memset", "memsets"),
      count_of(overview.calls, "CUDA call", "CUDA calls"));
  if (overview.graph_runs > 0)
    counts += fmt::format(" {} not traced inside.",
                          count_of(overview.graph_runs, "graph run was", "graph runs were"));
  if (overview.gpu_available > 0) {
    counts +=
        fmt::format(" The GPU was busy for {} of the {} span, as traced.",
                    format_share(std::min(1.0, ratio(overview.gpu_busy, overview.gpu_available))),
                    format_time(overview.span));
  }
  if (overview.paused * 4 > overview.span) {
    counts += fmt::format(" {} of it went to {} with no GPU work.", format_time(overview.paused),
                          count_of(overview.pauses, "long pause", "long pauses"));
  }
  page.paragraph("", counts);
  for (const std::string& notice : overview.notices)
    page.paragraph("! ", notice, Emphasis::warning);
}

void write_advice(Page& page, const Advice& advice) {
  write_overview(page, advice.overview);
  if (advice.overview.gpu_available == 0 && advice.findings.empty()) return;
  if (advice.findings.empty()) page.line().line("No finding.", Emphasis::strong);
  for (std::size_t i = 0; i < advice.findings.size(); ++i)
    write_finding(page, i + 1, advice.findings[i], advice.overview.imported);
  if (!advice.ruled_out.empty()) page.line().line("Ruled out", Emphasis::strong);
  for (const RuledOut& entry : advice.ruled_out)
    page.paragraph("   * ", fmt::format("{}: {}", entry.rule, entry.reason));
}

void write_table(Page& page, const StatsTable& table, std::size_t most_rows) {
  const std::size_t shown =
      most_rows == 0 ? table.rows.size() : std::min(most_rows, table.rows.size());
  std::vector<std::string> lines(shown + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const auto [key, heading, unit] = table.columns[column];
    std::vector<std::string> cells{std::string(heading)};
    std::size_t width = 0;
    for (std::size_t row = 0; row < shown; ++row) {
      width = std::max(width,
                       text_width(cells.emplace_back(format_cell(table.rows[row][column], unit))));
    }
    if (heading.empty() || width == 0) continue;
    width = std::max(width, heading.size());
    if (unit == Unit::text) {
      const std::size_t used = text_width(lines[0]);
      // The name comes first; a later column gives way if there is no room for it.
      if (used + heading.size() > page.width() && key != "name") continue;
      width = std::min(
          width, std::max(narrowest_text_column, page.width() - std::min(used, page.width())));
    }
    for (std::size_t row = 0; row <= shown; ++row) {
      lines[row] += unit == Unit::text
                        ? fmt::format("{:<{}}  ", shortened(cells[row], width), width)
                        : fmt::format("{:>{}}  ", cells[row], width);
    }
  }
  if (!table.title.empty()) page.line().line(table.title, Emphasis::strong);
  page.line(shown == 0 ? "None." : lines[0], Emphasis::faint);
  for (std::size_t row = 1; row <= shown; ++row) page.line(lines[row]);
  if (shown < table.rows.size()) {
    page.line(fmt::format("and {} more; --top 0 shows all", table.rows.size() - shown),
              Emphasis::faint);
  }
}

}  // namespace warpwise
