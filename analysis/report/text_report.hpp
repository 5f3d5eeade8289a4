#pragma once

#include "analysis/model/overview.hpp"
#include "analysis/report/terminal.hpp"
#include "analysis/stats/table.hpp"

namespace warpwise {

// How much ran, and how busy the GPU was.
std::string describe(const Overview& overview);

void write_overview(Page& page, const Overview& overview);

std::string format_cell(const Cell& cell, Unit unit);

// `most_rows` of 0 shows all.
void write_table(Page& page, const StatsTable& table, std::size_t most_rows);

}  // namespace warpwise
