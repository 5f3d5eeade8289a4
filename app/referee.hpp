#pragma once

#include "app/contestant.hpp"

namespace warpwise {

// Holds each variant's results against those of the first that ran.
class Referee {
 public:
  Referee(const Plan& plan, VariantRuns& runs) : plan_(plan), runs_(runs) {}

  // After its traced run. Without declared outputs, this runs it again for digests.
  void examine(Contestant& contestant);

  // After each further run that has succeeded.
  void observe(Contestant& contestant, const MeasuredRun& run);

  // Of one that is in.
  bool is_wrong(const Contestant& contestant) const;

  Judgement final_judgement(const Contestant& contestant) const;

 private:
  void check_outputs(Contestant& contestant);
  void check_readback(Contestant& contestant);
  Readback read_back(Contestant& contestant);
  void repeat_reference();
  Judgement judgement_of(const Contestant& contestant) const;

  const Plan& plan_;
  VariantRuns& runs_;
  Contestant* reference_ = nullptr;
  std::optional<Readback> reference_readback_;
  std::string doubt_;  // Why no results can be verified.
};

}  // namespace warpwise
