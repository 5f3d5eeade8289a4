#include <algorithm>
#include <array>

#include "analysis/rules/language.hpp"
#include "analysis/rules/rule.hpp"

namespace warpwise {
namespace {

struct Rule {
  std::string_view name;  // Also names its text in resources/advice.
  Verdict (*apply)(const Scope&, AdviceText&);
};

constexpr std::array<Rule, 3> rules{{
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
    Verdict verdict =
        scope.work().empty() ? "Unknown: no GPU work was recorded." : rule.apply(scope, text);
    if (auto* found = std::get_if<std::vector<Finding>>(&verdict)) {
      for (Finding& finding : *found) merge(findings, std::move(finding));
    } else if (std::ranges::count(ruled_out, rule.name, &RuledOut::rule) == 0) {
      ruled_out.push_back({std::string(rule.name), std::get<std::string>(verdict)});
    }
  }
  std::erase_if(ruled_out, [&](const RuledOut& entry) {
    return std::ranges::count(findings, entry.rule, &Finding::rule) > 0;
  });
  std::ranges::stable_sort(findings, std::greater(), &Finding::time_at_stake);
}

}  // namespace warpwise
