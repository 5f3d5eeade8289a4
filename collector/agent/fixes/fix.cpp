#include "collector/agent/fixes/fix.hpp"

#include "collector/agent/fixes/deferred_waits.hpp"
#include "collector/agent/spool_writer.hpp"

namespace warpwise::agent {

void Fix::finish() {
  thread_log().add(spool::FixEffect{changed_calls_.exchange(0), kind_}, reason_.load());
}

// In the order in which each needs the one before: the stream must be chosen first, a wait must be
// gone before launches can be held across it, and nothing may put off the waits of a staged copy.
void add_fixes(std::string_view names, Units& units) {
  const auto wants = [&](BinaryFix fix) { return names.find(label(fix)) != names.npos; };
  if (wants(BinaryFix::streams)) units.push_back(make_streams());
  if (wants(BinaryFix::pool) || wants(BinaryFix::skip_sync)) {
    auto waits = std::make_unique<DeferredWaits>();
    if (wants(BinaryFix::pool)) units.push_back(make_pool(*waits));
    if (wants(BinaryFix::skip_sync)) units.push_back(make_skip_sync(*waits));
    units.push_back(std::move(waits));
  }
  if (wants(BinaryFix::graphs)) units.push_back(make_graphs());
  if (wants(BinaryFix::pinned)) units.push_back(make_pinned());
}

}  // namespace warpwise::agent
