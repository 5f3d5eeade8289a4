#include "analysis/report/csv_report.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "analysis/report/terminal.hpp"

namespace warpwise {
namespace {

struct Field {
  std::string operator()(std::monostate) const { return {}; }
  std::string operator()(auto number) const { return fmt::to_string(number); }
  std::string operator()(const std::string& raw) const {
    const std::string text = printable(raw);
    // A spreadsheet would run these as formulas, even when they are quoted.
    const std::size_t first = text.find_first_not_of(' ');
    const bool formula =
        first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos;
    return fmt::format("\"{}{}\"", formula ? "'" : "", boost::replace_all_copy(text, "\"", "\"\""));
  }
};

}  // namespace

std::string to_csv(const StatsTable& table) {
  std::string csv;
  const auto add_line = [&](const auto& items, auto field) {
    for (const auto& item : items) csv.append(field(item)).push_back(',');
    csv.back() = '\n';
  };
  add_line(table.columns, [](const StatsColumn& column) { return column.key; });
  for (const auto& row : table.rows)
    add_line(row, [](const Cell& cell) { return std::visit(Field(), cell); });
  return csv;
}

}  // namespace warpwise
