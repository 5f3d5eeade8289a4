#pragma once

#include <string>

#include "analysis/stats/table.hpp"

namespace warpwise {

// A spreadsheet would run some texts as formulas, even when they are quoted.
std::string without_formula(const std::string& text);

std::string to_csv(const StatsTable& table);

}  // namespace warpwise
