// What the importers share: they name things as their formats do, in any order, and this makes a
// trace of it.
#pragma once

#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "collector/import/call_places.hpp"
#include "collector/store/string_pool.hpp"

namespace warpwise {

// On the format's own clock.
struct When {
  Nanos start;
  Nanos duration;
};

// Where GPU work ran, and the number that it shares with the call that issued it.
struct WorkOrigin {
  std::int64_t pid = 0;
  std::int64_t device = 0;
  std::int64_t context = 0;
  std::int64_t stream = 0;
  std::int64_t correlation = 0;
  std::int64_t graph_node = 0;
};

class ImportedRun {
 public:
  ImportedRun(const std::string& name, std::string producer);

  Id<Process> process(std::int64_t pid);
  Id<Thread> thread(std::int64_t pid, std::int64_t tid);
  Id<Device> device(std::int64_t number);
  Id<Stream> stream(const WorkOrigin& origin);

  // `name` may be mangled. Registers and static shared memory are taken from its first launch.
  Id<Function> function(std::string_view name, std::int32_t registers, std::int32_t shared_bytes);
  Id<Site> site(const Site& site) { return places_.intern(site); }

  void add_call(When when, Id<Thread> thread, Id<String> name, std::int64_t correlation,
                int status = 0);
  void add_kernel(When when, const WorkOrigin& origin, const Shape& shape);
  void add_copy(When when, const WorkOrigin& origin, Copy copy);
  void add_memset(When when, const WorkOrigin& origin, std::int64_t bytes, MemoryKind memory);
  void add_graph_run(When when, const WorkOrigin& origin, std::uint32_t graph);
  void add_migration(When when, const WorkOrigin& origin, std::int64_t bytes, Direction direction);
  void add_allocation(Nanos time, const WorkOrigin& origin, Allocation allocation);
  void add_range(When when, Range range, std::string_view name);

  // The stream and event of a call that syncs, waits or records. Either may be unknown, as -1.
  void describe_sync(const WorkOrigin& origin, std::int64_t event);

  // A function of a script, whose calls to CUDA it stands for.
  void add_frame(When when, Id<Thread> thread, Id<Site> site);
  void place_call(std::int64_t pid, std::int64_t correlation, Id<Site> site);

  void add_notice(std::string text) { trace.add(Notice{Trace::run_id, std::move(text)}); }

  Trace finish();

  Trace trace;
  StringPool strings{trace};

 private:
  using Link = std::uint64_t;  // A process and a correlation.

  Link link(std::int64_t pid, std::int64_t correlation);
  Id<Context> context(const WorkOrigin& origin);
  bool accept(When& when);

  template <class Row>
  void add_work(When when, const WorkOrigin& origin, Row row);

  void order_and_link_calls();
  void add_syncs_and_failures();
  void add_captures();
  void shift_times();

  CallPlaces places_{trace, strings};
  std::unordered_map<std::int64_t, Id<Process>> processes_;
  std::map<std::pair<std::int64_t, std::int64_t>, Id<Thread>> threads_;
  std::map<std::int64_t, Id<Device>> devices_;
  std::map<std::tuple<std::int64_t, std::int64_t, std::int64_t>, Id<Context>> contexts_;
  std::map<std::pair<Id<Context>, std::int64_t>, Id<Stream>> streams_;
  std::map<std::pair<Id<String>, std::int32_t>, Id<Function>> functions_;
  std::unordered_map<Shape, Id<Shape>, ShapeHash> shapes_;

  // Each is as long as its table.
  template <class Row>
  struct Links : std::vector<Link> {};
  RowTypes<Call, Kernel, Copy, Memset, GraphRun, Allocation>::Each<Links> links_;
  std::vector<std::pair<Link, Sync>> sync_details_;
  std::vector<std::pair<Link, Id<Site>>> call_sites_;
  std::unordered_map<std::uint32_t, Sync> syncs_by_call_;

  std::optional<Nanos> origin_;
  Nanos earliest_ = 0;
  Nanos latest_ = 0;
  std::int64_t untimed_ = 0;
};

}  // namespace warpwise
