#include "collector/agent/measure/gpu_timer.hpp"

#include <algorithm>
#include <utility>

#include "collector/agent/driver.hpp"
#include "collector/agent/spool_writer.hpp"

namespace warpwise::agent {
namespace {

// A sync that takes longer than this had something to wait for.
constexpr spool::Time longest_idle_sync = 200'000;

// The stream of the thread's latest launch, and the epoch in which the timer noted that.
struct NotedLaunch {
  CUcontext context;
  CUstream stream;
  std::uint64_t epoch;

  bool operator==(const NotedLaunch&) const = default;
};
[[gnu::tls_model("initial-exec")]] thread_local NotedLaunch noted_launch;

}  // namespace

CUresult GpuTimer::intercept(const DriverCall& call) noexcept {
  const CallRole role = call.role();
  const auto locked = [this](auto body) {
    shielded([&] {
      const std::lock_guard lock(mutex_);
      body();
    });
  };
  if (role == CallRole::destroy_context) locked([this] { settle(); });
  if (role == CallRole::destroy_stream) locked([&] { let_go(call.argument<CUstream>(0)); });
  // The lock alone matters: no question about a stream is under way once we have held it.
  if (role == CallRole::begin_capture) locked([] {});

  const bool waits = call.is_blocking_copy() || call.is_wait();
  if (!waits && !call.is_gpu_work()) return call.proceed();

  // A kernel starts when its launch returns, after any loading of its code.
  const spool::Time start = call.is_launch() ? 0 : spool::now();
  if (waits) {
    ++waiting_threads_;
    begin_epoch();
  }
  const CUresult status = call.proceed();
  // The clock and the lock would be most of what the layer adds to a launch.
  if (call.is_launch() && status == CUDA_SUCCESS && !Layer::is_capture_open()) {
    const NotedLaunch launch{current_context(), call.stream(), epoch_};
    if (std::exchange(noted_launch, launch) == launch) return status;
  }
  const spool::Time end = spool::now();
  const bool issued = status == CUDA_SUCCESS && call.is_gpu_work() && !call.is_captured();
  locked([&] {
    if (issued) add_work(call, role == CallRole::copy ? start : end, end);
    if (waits) end_wait(call, status, start, end);
    if (waits) begin_epoch();
  });
  if (waits) --waiting_threads_;
  return status;
}

void GpuTimer::add_work(const DriverCall& call, spool::Time start, spool::Time end) {
  const Queue queue = call.queue();
  const auto known = std::find(busy_.begin(), busy_.end(), queue);
  if (known == busy_.end() && contexts_.insert(queue.context).second) {
    CUdevice device = 0;
    driver().current_device(&device);
    thread_log().add(spool::UsedGpu{}, device_uuid(device));
  }
  const spool::Time since = window_of_work(start);
  if (since == 0) return;
  if (known == busy_.end()) {
    busy_.push_back({queue, pthread_self(), since, end});
  } else {
    known->last_issue = end;
  }
  if (call.role() == CallRole::copy) saw_work(since, end);
}

void GpuTimer::end_wait(const DriverCall& call, CUresult status, spool::Time start,
                        spool::Time end) {
  if (busy_.empty()) return;
  saw_work(busy_.front().since, end);
  if (status != CUDA_SUCCESS) return;
  const Queue queue = call.queue();
  const bool names_stream =
      call.role() == CallRole::sync_stream || call.role() == CallRole::query_stream;
  std::erase_if(busy_, [&](const BusyStream& busy) {
    // What another thread issued during the wait may have come too late for it.
    const bool waited_for = busy.last_issue <= start || busy.issuer == pthread_self();
    if (call.role() == CallRole::sync_context) return waited_for && busy.context == queue.context;
    if (names_stream && busy == queue) return waited_for;
    // No other thread could find this one idle.
    return busy == Queue(queue.context, CU_STREAM_PER_THREAD) && !Layer::is_capture_open() &&
           !busy.is_running();
  });
}

void GpuTimer::let_go(CUstream handle) {
  begin_epoch();
  const auto busy = std::ranges::find(busy_, handle, &Queue::handle);
  if (handle == nullptr || busy == busy_.end()) return;
  if (!Layer::is_capture_open() && !busy->is_running()) {
    busy_.erase(busy);
  } else {
    losing_stream(*busy);
    busy->handle = nullptr;
  }
}

void GpuTimer::settle() {
  begin_epoch();
  if (Layer::is_capture_open()) return busy_.clear();
  for (const BusyStream& busy : std::exchange(busy_, {})) {
    const CurrentContext entered(busy.context);
    const bool running = busy.is_reachable() && busy.is_running();
    const spool::Time start = spool::now();
    if (running || !busy.is_reachable()) driver().sync_context();
    const spool::Time end = spool::now();
    saw_work(busy.since, running || end - start > longest_idle_sync ? end : busy.last_issue);
  }
}

}  // namespace warpwise::agent
