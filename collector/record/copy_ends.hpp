#pragma once

#include <functional>
#include <map>
#include <utility>

#include "collector/spool/format.hpp"

namespace warpwise {

// Launching a large graph can overwrite the end in CUPTI's record of the last copy within the GPU,
// which then seems to last for milliseconds. So such a copy waits here for its stream's next work.
class CopyEnds {
 public:
  explicit CopyEnds(std::function<void(const spool::Copy&)> pass_on)
      : pass_on_(std::move(pass_on)) {}

  void add(const spool::Copy& copy) {
    add_other(copy.work);
    const bool is_held = copy.direction == Direction::on_device && copy.work.graph == 0 &&
                         held_.try_emplace({copy.work.context, copy.work.stream}, copy).second;
    if (!is_held) pass_on_(copy);
  }

  void add_other(const spool::StreamWork& next) {
    const auto held = held_.find({next.context, next.stream});
    if (held == held_.end()) return;
    spool::StreamWork& work = held->second.work;
    // The copies of one call may overlap.
    if (next.start > work.start && next.correlation != work.correlation)
      work.end = std::min(work.end, next.start);
    pass_on_(held_.extract(held).mapped());
  }

  void release_all() {
    for (const auto& [stream, copy] : std::exchange(held_, {})) pass_on_(copy);
  }

 private:
  std::function<void(const spool::Copy&)> pass_on_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, spool::Copy> held_;
};

}  // namespace warpwise
