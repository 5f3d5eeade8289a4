#pragma once

#include <vector>

#include "analysis/model/scope.hpp"

namespace warpwise {

// Sums the GPU work issued during a range, wherever on the timeline it then ran.
class RangeGpuTime {
 public:
  struct Sum {
    std::int64_t operations = 0;
    Nanos time = 0;
  };

  explicit RangeGpuTime(const Scope& scope);

  // By the range's thread; a start/end range belongs to no thread and counts them all.
  Sum own(const Range& range) const;
  Sum by_all_threads(const Range& range) const;

 private:
  struct Issue {
    Nanos at;
    Nanos time_so_far;  // This work's included.
  };
  using Issues = std::vector<Issue>;

  static Sum sum(const Issues& issues, const Range& range);

  const Trace& trace_;
  std::vector<Issues> by_thread_;
  std::vector<Issues> by_process_;
};

}  // namespace warpwise
