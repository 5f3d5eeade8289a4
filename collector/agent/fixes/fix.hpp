// The fixes that `warpwise try` applies from outside. docs/fixes.md says what each does.
#pragma once

#include <string_view>

#include "collector/agent/interpose/layer.hpp"
#include "collector/store/binary_fix.hpp"

namespace warpwise::agent {

// A unit that changes calls, and tells the runner how many.
class Fix : public Unit {
 public:
  explicit Fix(BinaryFix kind) : kind_(kind) {}

  void finish() final;

 protected:
  void count_changed(std::size_t calls = 1) {
    changed_calls_.fetch_add(static_cast<std::int64_t>(calls), std::memory_order_relaxed);
  }

  // A lasting sentence on why calls were left as they are. The latest is reported.
  void explain(const char* sentence) { reason_.store(sentence, std::memory_order_relaxed); }

 private:
  BinaryFix kind_;
  std::atomic<std::int64_t> changed_calls_ = 0;
  std::atomic<const char*> reason_ = "";
};

class DeferredWaits;

// Each is defined in the file of its name.
std::unique_ptr<Unit> make_streams();
std::unique_ptr<Unit> make_pool(DeferredWaits& waits);
std::unique_ptr<Unit> make_skip_sync(DeferredWaits& waits);
std::unique_ptr<Unit> make_graphs();
std::unique_ptr<Unit> make_pinned();

// `names` is such as "streams+pinned".
void add_fixes(std::string_view names, Units& units);

}  // namespace warpwise::agent
