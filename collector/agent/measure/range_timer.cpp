#include "collector/agent/measure/range_timer.hpp"

#include <algorithm>
#include <utility>

#include "collector/agent/spool_writer.hpp"

namespace warpwise::agent {

class RangeTimer::Listener final : public NvtxListener {
  struct Pushed {
    const char* domain;
    bool is_timed;
  };
  using Stack = std::vector<Pushed>;

  void start(RangeKind kind, std::uint64_t id, std::string_view domain, std::string_view name,
             std::uint32_t) override {
    auto* timer = Layer::current().find<RangeTimer>();
    if (timer == nullptr || kind == RangeKind::mark) return;
    if (kind == RangeKind::nested)
      per_thread<Stack>().push_back({domain.data(), name == timer->name_});
    if (name == timer->name_) timer->open(id);
  }

  void end(std::uint64_t id, std::string_view domain) override {
    if (id == 0) {
      auto& stack = per_thread<Stack>();
      const auto innermost =
          std::ranges::find(stack.rbegin(), stack.rend(), domain.data(), &Pushed::domain);
      if (innermost == stack.rend()) return;
      const bool is_timed = innermost->is_timed;
      stack.erase(std::prev(innermost.base()));
      if (!is_timed) return;
    }
    if (auto* timer = Layer::current().find<RangeTimer>()) timer->close(id);
  }
};

NvtxListener& RangeTimer::listener() {
  static auto* const listener = new Listener;
  return *listener;
}

void RangeTimer::open(std::uint64_t id) {
  thread_log();  // A thread's first record is slow, and must not fall inside a window.
  // What a fix has put off from before must not count as the range's.
  if (open_count_++ == 0) {
    Layer::current().for_each(&Unit::release_work);
    if (has_untimed_work_.exchange(false)) Layer::current().for_each(&Unit::catch_up);
  }
  const std::lock_guard lock(mutex_);
  open_ranges_.insert(id);
  begin_epoch();
  if (window_start_ == 0) window_start_ = spool::now();
}

spool::Time RangeTimer::window_of_work(spool::Time) {
  if (window_start_ == 0) has_untimed_work_.store(true, std::memory_order_relaxed);
  return window_start_;
}

void RangeTimer::close(std::uint64_t id) {
  std::unique_lock lock(mutex_);
  if (!open_ranges_.contains(id)) return;
  lock.unlock();
  if (--open_count_ == 0) Layer::current().for_each(&Unit::release_work);
  lock.lock();
  const spool::Time now = spool::now();
  const auto range = open_ranges_.find(id);
  if (range == open_ranges_.end()) return;
  open_ranges_.erase(range);
  if (!open_ranges_.empty()) return;
  begin_epoch();
  thread_log().add(spool::Window{std::exchange(window_start_, 0), now});
  if (Layer::is_capture_open()) return;
  for (const BusyStream& busy : std::exchange(busy_, {})) {
    if (busy.handle != nullptr && (!busy.is_reachable() || busy.is_running()))
      finish_lines_.draw(busy);
  }
}

// Work in the open window is covered by that window.
void RangeTimer::saw_work(spool::Time since, spool::Time time) {
  if (since != window_start_) thread_log().add(spool::Window{since, time});
}

void RangeTimer::losing_stream(BusyStream& stream) {
  if (!Layer::is_capture_open()) finish_lines_.draw(stream);
}

void RangeTimer::settle() {
  GpuTimer::settle();
  finish_lines_.settle();
}

void RangeTimer::finish() {
  const std::lock_guard lock(mutex_);
  open_ranges_.clear();
  if (window_start_ != 0)
    thread_log().add(spool::Window{std::exchange(window_start_, 0), spool::now()});
  settle();
}

}  // namespace warpwise::agent
