#include "collector/agent/measure/finish_lines.hpp"

#include <utility>

#include "collector/agent/driver.hpp"
#include "collector/agent/spool_writer.hpp"

namespace warpwise::agent {
namespace {

// Short enough that the GPU's clock cannot drift from ours, and that a float holds the difference.
constexpr std::chrono::milliseconds reading_period{50};

}  // namespace

CUevent FinishLines::take_event(ContextLines& lines) {
  CUevent event = nullptr;
  if (lines.spare.empty()) {
    driver().create_event(&event, CU_EVENT_DEFAULT);
  } else {
    event = lines.spare.back();
    lines.spare.pop_back();
  }
  return event;
}

void FinishLines::draw(const BusyStream& stream) {
  const std::lock_guard lock(mutex_);
  const CurrentContext entered(stream.context);
  ContextLines& lines = contexts_[stream.context];
  CUevent const event = take_event(lines);
  if (driver().record_event(event, stream.nearest_handle()) == CUDA_SUCCESS) {
    lines.pending.push_back({event, stream.since});
  }
  if (std::exchange(has_reader_, true)) return;
  repeat_in_background(reading_period, [this] {
    CUstreamCaptureMode relaxed = CU_STREAM_CAPTURE_MODE_RELAXED;
    driver().exchange_capture_mode(&relaxed);
    const std::lock_guard reading(reader_mutex_);
    std::unique_lock listing(mutex_);
    for (auto& [context, its_lines] : contexts_) {
      listing.unlock();
      read_crossed(context, its_lines, false);
      listing.lock();
    }
  });
}

// An event on a stream of our own, and the time at which we see it, tie the two clocks together.
void FinishLines::read_crossed(CUcontext context, ContextLines& lines, bool wait) {
  const Driver& cuda = driver();
  const CurrentContext entered(context);
  std::vector<Line> crossed;
  std::unique_lock lock(mutex_);
  while (!lines.pending.empty()) {
    const Line line = lines.pending.front();
    lock.unlock();
    const CUresult status = (wait ? cuda.sync_event : cuda.query_event)(line.event);
    lock.lock();
    if (status == CUDA_ERROR_NOT_READY) break;
    crossed.push_back(line);
    lines.pending.pop_front();
  }
  if (crossed.empty()) return;
  CUevent const tie = take_event(lines);
  lock.unlock();

  if (lines.clock_stream == nullptr)
    cuda.create_stream(&lines.clock_stream, CU_STREAM_NON_BLOCKING);
  cuda.record_event(tie, lines.clock_stream);
  cuda.sync_event(tie);
  const spool::Time now = spool::now();
  for (const Line& line : crossed) {
    float milliseconds_ago = 0;
    cuda.elapsed_time(&milliseconds_ago, line.event, tie);
    thread_log().add(
        spool::Window{line.since, now - static_cast<spool::Time>(1e6 * milliseconds_ago)});
  }

  lock.lock();
  lines.spare.push_back(tie);
  for (const Line& line : crossed) lines.spare.push_back(line.event);
}

void FinishLines::settle() {
  const std::lock_guard reading(reader_mutex_);
  for (auto& [context, lines] : contexts_) {
    read_crossed(context, lines, true);
    const CurrentContext entered(context);
    for (CUevent event : lines.spare) driver().destroy_event(event);
    if (lines.clock_stream != nullptr) driver().destroy_stream(lines.clock_stream);
  }
  contexts_.clear();
}

}  // namespace warpwise::agent
