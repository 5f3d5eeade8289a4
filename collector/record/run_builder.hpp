#pragma once

#include <map>
#include <set>
#include <string>

#include "collector/record/site_table.hpp"
#include "collector/spool/format.hpp"
#include "collector/store/string_pool.hpp"

namespace warpwise {

// What the processes of one run share while their spools are decoded.
class RunBuilder {
 public:
  RunBuilder(spool::Time origin, bool anonymous)
      : sites(trace, strings, anonymous), origin_(origin), anonymous_(anonymous) {
    trace.add(Run{});
  }

  Nanos since_origin(spool::Time time) const { return time - origin_; }

  // Processes number GPUs differently, so a device is known by its UUID.
  Id<Device> device(const std::string& uuid, std::string_view name, const DeviceLimits& limits);
  const std::map<std::string, Id<Device>>& devices() const { return devices_; }

  // A sentence that many processes say is kept once.
  void add_notice(std::string_view text);

  Trace trace;
  StringPool strings{trace};
  SiteTable sites;

 private:
  spool::Time origin_;
  bool anonymous_;
  std::map<std::string, Id<Device>> devices_;
  std::set<std::string, std::less<>> notices_;
};

}  // namespace warpwise
