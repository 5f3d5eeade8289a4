#include "collector/agent/profile/replayed_launch.hpp"

#include <utility>

namespace warpwise::agent {

ReplayedLaunch::ReplayedLaunch(CUcontext context, std::function<CUresult()> launch, bool restores)
    : context_(context), launch_(std::move(launch)) {
  check(cupti()->device_id(context, &device_));
  chip_ = profiling().chip_name(std::size_t{device_}).pChipName;
  if (restores) memory_.emplace(context);
}

void ReplayedLaunch::run() {
  has_run_ = true;
  check(launch_());
  check(driver().sync_context());
}

void ReplayedLaunch::rewind() {
  if (std::exchange(has_run_, false) && memory_) memory_->undo_run();
}

}  // namespace warpwise::agent
