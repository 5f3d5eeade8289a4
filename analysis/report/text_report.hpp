#pragma once

#include "analysis/report/terminal.hpp"
#include "analysis/rules/finding.hpp"
#include "analysis/stats/table.hpp"

namespace warpwise {

void write_overview(Page& page, const Overview& overview);
void write_advice(Page& page, const Advice& advice);

// `most_rows` of 0 shows all.
void write_table(Page& page, const StatsTable& table, std::size_t most_rows);

}  // namespace warpwise
