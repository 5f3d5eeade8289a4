#include "collector/record/run_builder.hpp"

namespace warpwise {

Id<Device> RunBuilder::device(const std::string& uuid, std::string_view name,
                              const DeviceLimits& limits) {
  Id<Device>& id = devices_[uuid];
  if (!id) id = trace.add(Device{limits, Trace::run_id, std::string(name), anonymous_ ? "" : uuid});
  return id;
}

void RunBuilder::add_notice(std::string_view text) {
  if (notices_.emplace(text).second) trace.add(Notice{Trace::run_id, std::string(text)});
}

}  // namespace warpwise
