#include "analysis/experiment/predictions.hpp"

#include <algorithm>
#include <map>

#include "analysis/rules/diagnosis.hpp"

namespace warpwise {
namespace {

const VariantOutcome* parent_of(const Outcome& outcome, const VariantOutcome& variant) {
  const VariantOutcome* first = &outcome.variants.front();
  return variant.parent ? outcome.find(variant.parent) : &variant != first ? first : nullptr;
}

struct Steps {
  RuleSet followed;
  RuleSet left_to_children;
};

}  // namespace

Outcome with_predictions(const Subject& file, const Outcome& outcome) {
  std::map<const VariantOutcome*, std::map<const VariantOutcome*, Steps>> by_origin;
  for (const VariantOutcome& variant : outcome.variants) {
    RuleSet followed;
    std::vector<const VariantOutcome*> chain;
    const VariantOutcome* origin = &variant;
    for (; origin->follows_remedies && parent_of(outcome, *origin) != nullptr;
         origin = parent_of(outcome, *origin)) {
      for (const std::string& rule : origin->rules) followed |= set_of(rule);
      chain.push_back(origin);
    }
    // One with fixes and other changes has no prediction, but the fixes still have their edits.
    if (chain.empty()) origin = variant.fixes.empty() ? nullptr : &outcome.variants.front();
    if (origin == nullptr || variant.state == VariantState::skipped || !origin->speedup ||
        !origin->traced_run)
      continue;
    by_origin[origin][&variant].followed = followed;
    for (const VariantOutcome* ancestor : chain)
      by_origin[origin][ancestor].left_to_children |= followed;
  }

  Outcome predicted = outcome;
  for (const auto& [origin, variants] : by_origin) {
    const Subject subject = file.with(outcome, *origin);
    const Trace trace = subject.read();
    const Scope scope = subject.scope(trace, {});
    Diagnosis diagnosis(scope);
    for (const auto& [variant, steps] : variants) {
      for (const VariantFix& fix : variant->fixes) {
        if (fix.changed_calls > 0)
          predicted.edits.try_emplace(fix.fix, diagnosis.edit_for(fix.fix));
      }

      const std::optional<Speedup> step =
          variant->is_only_fixes() ? diagnosis.predict(variant->fix_set())
                                   : diagnosis.predict(steps.followed, steps.left_to_children);
      const double so_far = origin->speedup->expected;
      if (step) {
        predicted.variants[static_cast<std::size_t>(variant - outcome.variants.data())].predicted =
            Speedup{so_far * step->low, so_far * step->expected, so_far * step->high};
      }
    }
  }
  return predicted;
}

}  // namespace warpwise
