#include "analysis/report/json_report.hpp"

#include <nlohmann/json.hpp>

namespace warpwise {
namespace {

Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json json_of(const Overview& overview) {
  return {{"programs", overview.programs},
          {"devices", overview.devices},
          {"complete", overview.complete},
          {"lost_records", overview.lost_records},
          {"notices", overview.notices},
          {"span_ns", overview.span},
          {"totals",
           {{"kernels", overview.kernels},
            {"kernel_ns", overview.kernel_time},
            {"memcpys", overview.copies},
            {"memsets", overview.memsets},
            {"gpu_busy_ns", overview.gpu_busy},
            {"calls", overview.calls},
            {"failed_calls", overview.failed_calls}}}};
}

Json json_of(const Location& location) {
  return {{"function", or_null(location.function)},
          {"file", or_null(location.file)},
          {"line", location.line > 0 ? Json(location.line) : Json()},
          {"module", or_null(location.module)}};
}

Json json_of(const BlamedPlace& blamed) {
  Json site = json_of(blamed.place.location);
  site.update({{"what", blamed.what},
               {"via", or_null(blamed.place.via)},
               {"source", or_null(blamed.place.source)},
               {"callers", Json::array()}});
  for (const Location& caller : blamed.place.callers) site["callers"].push_back(json_of(caller));
  return site;
}

Json json_of(const Finding& finding) {
  Json sites = Json::array();
  for (const BlamedPlace& place : finding.places) sites.push_back(json_of(place));
  const Remedy& remedy = finding.remedy;
  return {{"rule", finding.rule},
          {"title", finding.title},
          {"speedup", nullptr},
          {"time_at_stake_ns", finding.time_at_stake},
          {"cause", finding.cause},
          {"evidence", finding.evidence},
          {"figures", finding.figures},
          {"sites", sites},
          {"remedy",
           {{"language", remedy.language},
            {"text", remedy.text},
            {"before", remedy.before},
            {"after", remedy.after}}}};
}

struct CellValue {
  Json operator()(std::monostate) const { return {}; }
  Json operator()(const auto& value) const { return value; }
};

}  // namespace

std::string json_text(const Json& value) {
  return value.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

std::string advice_json(const Advice& advice) {
  Json report = json_of(advice.overview);
  report.update({{"findings", Json::array()}, {"combined", nullptr}, {"ruled_out", Json::array()}});
  for (const Finding& finding : advice.findings) report["findings"].push_back(json_of(finding));
  for (const RuledOut& entry : advice.ruled_out) {
    report["ruled_out"].push_back({{"rule", entry.rule}, {"reason", entry.reason}});
  }
  return json_text(report);
}

std::string stats_json(const Overview& overview, std::span<const StatsTable> tables) {
  Json report = json_of(overview);
  for (const StatsTable& table : tables) {
    Json& rows = report[std::string(table.key)] = Json::array();
    for (const std::vector<Cell>& cells : table.rows) {
      Json& row = rows.emplace_back();
      for (std::size_t i = 0; i < cells.size(); ++i)
        row[std::string(table.columns[i].key)] = std::visit(CellValue(), cells[i]);
    }
  }
  return json_text(report);
}

}  // namespace warpwise
