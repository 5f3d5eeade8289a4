#include "analysis/rules/finding.hpp"
#include "app/experiments.hpp"

namespace warpwise {

int TryCommand::run() const {
  Plan plan;
  if (!variants.empty()) {
    plan = read_plan(variants, command, rule_names());
  } else if (!command.empty()) {
    plan.name = program_name(command);
    plan.variants.emplace_back().name = "baseline";
    plan.variants.back().command = command;
  } else {
    throw std::runtime_error(
        "there is nothing to try; give --variants FILE, or a program after --");
  }
  if (range) plan.range = *range;
  return run_experiments({plan}, plan.name + "-tried", options);
}

}  // namespace warpwise
