#include "analysis/experiment/fix_search.hpp"

#include "analysis/rules/diagnosis.hpp"

namespace warpwise {
namespace {

// Single runs differ by a few percent.
constexpr double clear_loss = 0.95;

}  // namespace

std::map<BinaryFix, std::string> objections_to_fixes(const Scope& scope) {
  Diagnosis diagnosis(scope);
  std::map<BinaryFix, std::string> objections;
  for (const BinaryFix fix : all_fixes) objections[fix] = diagnosis.objection_to(fix);
  return objections;
}

std::vector<FixSet> narrower_combinations(const FixSet& all,
                                          const std::map<FixSet, std::optional<double>>& speedups) {
  // The whole should gain at least what its best part does.
  double best_part = 1;
  for (const BinaryFix fix : all) best_part = std::max(best_part, speedups.at({fix}).value_or(0));
  const bool falls_short = speedups.at(all).value_or(0) < clear_loss * best_part;
  std::vector<FixSet> combinations;
  for (const BinaryFix fix : all) {
    FixSet others = all;
    others.erase(fix);
    const bool is_harmful = speedups.at({fix}).value_or(0) < clear_loss;
    if ((falls_short || is_harmful) && !speedups.contains(others)) combinations.push_back(others);
  }
  return combinations;
}

}  // namespace warpwise
