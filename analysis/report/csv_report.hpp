#pragma once

#include <string>

#include "analysis/stats/table.hpp"

namespace warpwise {

std::string to_csv(const StatsTable& table);

}  // namespace warpwise
