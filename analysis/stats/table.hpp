#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace warpwise {

enum class Unit { text, figure, count, time, bytes, share, bytes_per_second };

struct StatsColumn {
  std::string_view key;
  std::string_view heading;  // Empty for a column that only JSON and CSV have room for.
  Unit unit;
};

using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;

struct StatsTable {
  std::string_view key;
  std::string_view title;
  std::vector<StatsColumn> columns;
  std::vector<std::vector<Cell>> rows = {};  // Most time first.
};

}  // namespace warpwise
