#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace warpwise::spool {

// Whether work goes undone when this call of the driver or the runtime fails. Libraries try out
// many other calls, and handle the refusal.
inline bool failure_spoils_run(std::string_view call) {
  if (call.find("Allocation") != call.npos) return false;  // Only asks about one.
  return std::ranges::any_of(std::array{"Launch", "Memcpy", "Memset", "Alloc", "Malloc",
                                        "Synchronize", "Query", "EventRecord", "WaitEvent"},
                             [&](const char* part) { return call.find(part) != call.npos; });
}

}  // namespace warpwise::spool
