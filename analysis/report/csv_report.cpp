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
    return fmt::format("\"{}\"",
                       boost::replace_all_copy(without_formula(printable(raw)), "\"", "\"\""));
  }
};

}  // namespace

std::string without_formula(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos ? "'" + text
                                                                                       : text;
}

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
