#include "collector/agent/measure/span_timer.hpp"

#include <algorithm>

#include "collector/agent/spool_writer.hpp"

namespace warpwise::agent {
namespace {

constexpr std::chrono::milliseconds poll_period{1};

// So that a process that is killed has still told most of its span.
constexpr spool::Time report_period = 50'000'000;

}  // namespace

SpanTimer::SpanTimer() {
  thread_log();  // Starting the spool is slow, and must not fall inside the span.
  repeat_in_background(poll_period, [this] { poll(); });
}

spool::Time SpanTimer::window_of_work(spool::Time issued) {
  if (span_.start == 0) span_.start = issued;
  span_.end = std::max(span_.end, issued);
  return span_.start;
}

void SpanTimer::saw_work(spool::Time, spool::Time time) {
  span_.end = std::max(span_.end, time);
}

void SpanTimer::poll() {
  const std::lock_guard lock(mutex_);
  if (span_.end - reported_end_ > report_period) report();
  begin_epoch();
  if (waiting_threads_ > 0 || Layer::is_capture_open()) return;
  const spool::Time quiet_since =
      spool::now() - std::chrono::nanoseconds(poll_period * 3 / 2).count();
  std::erase_if(busy_, [&](const BusyStream& busy) {
    if (busy.last_issue > quiet_since || !busy.is_reachable()) return false;
    if (!busy.is_running()) return true;
    span_.end = spool::now();
    return false;
  });
}

void SpanTimer::finish() {
  const std::lock_guard lock(mutex_);
  settle();
  if (span_.start != 0) report();
}

void SpanTimer::report() {
  thread_log().add(span_);
  reported_end_ = span_.end;
}

}  // namespace warpwise::agent
