#pragma once

#include <vector>

#include "analysis/model/intervals.hpp"
#include "collector/store/trace.hpp"

namespace warpwise {

// How much of a GPU's memory the program had allocated, over time.
class MemoryCurve {
 public:
  MemoryCurve() = default;
  MemoryCurve(const Trace& trace, Id<Device> device);

  bool empty() const { return times_.empty(); }
  std::int64_t peak() const { return empty() ? 0 : most_[1]; }
  std::int64_t peak_during(Interval time) const;

 private:
  std::vector<Nanos> times_;
  std::vector<std::int64_t>
      most_;  // A tree of maxima, whose second half is the level from each time on.
};

}  // namespace warpwise
