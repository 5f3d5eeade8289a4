#pragma once

#include <nlohmann/json_fwd.hpp>

#include <span>
#include <string>

#include "analysis/experiment/comparison.hpp"

namespace warpwise {

using Json = nlohmann::ordered_json;

// Indented, with bytes that are not UTF-8 replaced.
std::string json_text(const Json& value);

std::string advice_json(const Advice& advice);
std::string stats_json(const Overview& overview, std::span<const StatsTable> tables);
std::string table_json(const StatsTable& table);

std::string experiments_json(std::span<const Outcome> outcomes,
                             std::span<const std::filesystem::path> files, bool recorded);
std::string comparisons_json(std::span<const Comparison> comparisons);

}  // namespace warpwise
