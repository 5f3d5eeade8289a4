#pragma once

#include "analysis/experiment/comparison.hpp"
#include "analysis/report/terminal.hpp"

namespace warpwise {

// What was timed, and what was compared.
std::string describe_method(const Outcome& outcome);
std::string describe_as_recording(const Outcome& outcome);
StatsTable table_of(const Outcome& outcome);

void write_outcome(Page& page, const Outcome& outcome);

// Each finding's title, and what the variants written for it gained.
void write_reruns(Page& page, const std::string& variant, const Advice& advice);

// The best variant with fixes, and how to make each fix permanent.
void write_edits(Page& page, const Outcome& outcome);

void write_comparison(Page& page, const Comparison& comparison, std::size_t most_rows);

}  // namespace warpwise
