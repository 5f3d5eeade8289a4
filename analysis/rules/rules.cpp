#include <algorithm>
#include <array>

#include "analysis/rules/language.hpp"
#include "analysis/rules/rule.hpp"

namespace warpwise {
namespace {

struct Rule {
  std::string_view name;  // Also names its text in resources/advice.
  Verdict (*apply)(const Scope&, AdviceText&);
  bool needs_gpu_work = true;
};

constexpr std::array<Rule, 4> rules{{
    {"launch-failure", find_launch_failure, false},
    {"launch-overhead", find_launch_overhead},
    {"default-stream", find_default_stream},
    {"private-arrays", find_private_arrays},
}};

void merge(std::vector<Finding>& findings, Finding finding) {
  const auto same = std::ranges::find_if(findings, [&](const Finding& known) {
    return known.rule == finding.rule && known.subject == finding.subject;
  });
  if (same == findings.end()) {
    findings.push_back(std::move(finding));
  } else if (finding.time_at_stake > same->time_at_stake) {
    *same = std::move(finding);
  }
}

}  // namespace

void Advice::add(const Scope& scope) {
  overview.add(scope);
  const std::string_view language = language_of(scope.trace());
  for (const Rule& rule : rules) {
    AdviceText text(rule.name, language);
    Verdict verdict = rule.needs_gpu_work && scope.work().empty()
                          ? "Unknown: no GPU work was recorded."
                          : rule.apply(scope, text);
    if (auto* found = std::get_if<std::vector<Finding>>(&verdict)) {
      for (Finding& finding : *found) merge(findings, std::move(finding));
    } else if (std::ranges::count(ruled_out, rule.name, &RuledOut::rule) == 0) {
      ruled_out.push_back({std::string(rule.name), std::get<std::string>(verdict)});
    }
  }
  std::erase_if(ruled_out, [&](const RuledOut& entry) {
    return std::ranges::count(findings, entry.rule, &Finding::rule) > 0;
  });
  std::ranges::stable_sort(findings, std::greater(), [](const Finding& finding) {
    return std::pair(finding.is_failure, finding.time_at_stake);
  });
}

std::vector<std::string> rule_names() {
  std::vector<std::string> names(rules.size());
  std::ranges::transform(rules, names.begin(), &Rule::name);
  return names;
}

}  // namespace warpwise
