#pragma once

#include <map>
#include <set>

#include "tests/support/trace_builder.hpp"

namespace warpwise::test {

// Runs one thread's calls on a made-up machine whose tracer costs nothing, and records them.
// Nothing competes for room, so streams that overlap should use small grids.
class Script {
 public:
  static constexpr Nanos launch_time = 5 * us;
  static constexpr Nanos latency = 3 * us;
  static constexpr Nanos gap = 1 * us;
  static constexpr std::int64_t pinned_bytes_a_ns = 10;
  static constexpr std::int64_t pageable_bytes_a_ns = 2;
  static constexpr std::int32_t full_grid = 10'000;

  Script();

  // Later calls come from this line.
  Script& at(int line, const std::string& file = "script.cu");

  void compute(Nanos time) { now_ += time; }
  void call(const std::string& name, Nanos time);
  void launch(Nanos duration, Id<Stream> stream = {}, Id<Shape> shape = {});
  void copy(Direction direction, std::int64_t bytes, MemoryKind host, Id<Stream> stream = {});
  void sync(Id<Stream> stream = {});  // Without one, the whole device.
  void free(Nanos time);
  void order(Id<Stream> earlier, Id<Stream> later);  // Through an event.

  Nanos now() const { return now_; }
  Nanos span() const;

  TraceBuilder made;
  const Id<Thread> thread = made.thread();
  const Id<Stream> legacy = made.stream(StreamKind::legacy);

  // By call: the calls whose work its own must follow, directly.
  std::map<Id<Call>, std::set<Id<Call>>> must_follow;

 private:
  struct Front {
    Nanos time = -longest_time;
    std::set<Id<Call>> calls;

    void add(const Front& other);
  };

  Front front_of(Id<Stream> stream);
  Nanos enqueue(Id<Stream> stream, Nanos issued, Nanos duration);
  Id<Call> add_call(const std::string& name, Nanos end);
  Nanos wait_for(const Front& front);

  Id<Site> site_;
  Id<Shape> shape_ = made.shape("step", full_grid);
  Nanos now_ = 0;
  std::map<Id<Stream>, Front> fronts_;
  Front awaited_;
  std::uint32_t events_ = 0;
  std::map<std::pair<std::string, int>, Id<Site>> sites_;
};

}  // namespace warpwise::test
