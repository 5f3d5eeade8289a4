// Replay takes about 500 bytes an event, so a very long scope is judged by a sample.
#pragma once

#include "analysis/model/scope.hpp"

namespace warpwise {

// Events are calls and GPU work.
struct SampleSize {
  std::int64_t most_whole = 10'000'000;
  std::int64_t wanted = 2'000'000;
  std::int64_t stretches = 50;
};

// Stretches of one length, evenly spread so that each phase of the run keeps its share of the time.
// Nothing if the scope is short enough, or if they would not hold their share of its work.
std::optional<Scope> sample_of(const Scope& scope, SampleSize size = {});

}  // namespace warpwise
