#pragma once

#include <array>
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

// Counts of durations, in equal steps of their logarithm from a row's least to its most.
using Histogram = std::array<std::int64_t, 24>;

struct StatsTable {
  std::string_view key;
  std::string_view title;
  std::vector<StatsColumn> columns;
  std::vector<std::vector<Cell>> rows = {};  // Most time first.
  std::vector<Histogram> histograms = {};    // By row, where the rows are groups of events.
};

}  // namespace warpwise
