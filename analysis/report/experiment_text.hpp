#pragma once

#include "analysis/experiment/comparison.hpp"
#include "analysis/report/terminal.hpp"

namespace warpwise {

void write_outcome(Page& page, const Outcome& outcome);

// Each finding's title, and what the variants written for it gained.
void write_reruns(Page& page, const std::string& variant, const Advice& advice);

void write_comparison(Page& page, const Comparison& comparison, std::size_t most_rows);

}  // namespace warpwise
