// Runs a program with the layer preloaded and no CUPTI.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "collector/launch/child_process.hpp"
#include "collector/spool/digest.hpp"
#include "collector/store/rows.hpp"

namespace warpwise {

struct CallFailure {
  std::string call;
  std::string error;
};

struct MeasuredRun {
  ExitStatus status;
  Nanos whole = 0;
  std::optional<Nanos> span;  // Nothing if the run had no such range, or no GPU work.
  std::vector<CallFailure> failed_calls;
  std::set<std::string> gpus;  // UUIDs
  spool::Digest digest;
};

// Times the NVTX ranges of that name, or with no name the first GPU work to the last.
MeasuredRun time_run(Launch launch, const std::string& range);

MeasuredRun digest_run(Launch launch);

}  // namespace warpwise
