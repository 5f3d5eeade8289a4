#include "collector/agent/profile/launch_profiler.hpp"

#include <unistd.h>

#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "collector/agent/profile/instruments.hpp"
#include "collector/agent/spool_writer.hpp"
#include "collector/launch/signals_blocked.hpp"

namespace warpwise::agent {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using std::chrono::nanoseconds;

thread_local bool is_profiler_thread = false;
thread_local int call_depth = 0;
std::atomic<int> threads_in_calls;
std::atomic<bool> are_calls_held;

// What the measuring thread is doing, and by when it should be through.
class Watchdog {
 public:
  void expect(nanoseconds time, const char* otherwise) {
    const std::lock_guard lock(mutex_);
    deadline_ = Clock::now() + time;
    reason_ = otherwise;
  }

  // Null while there is time left.
  const char* overdue() {
    const std::lock_guard lock(mutex_);
    return Clock::now() > deadline_ ? reason_ : nullptr;
  }

 private:
  std::mutex mutex_;
  Clock::time_point deadline_ = Clock::time_point::max();
  const char* reason_ = nullptr;
};

void measure(const spool::WantedLaunch& wanted, const HeldLaunch& held, Watchdog& watchdog,
             bool& uses_heap) {
  const CurrentContext current(held.context);
  const nanoseconds duration(wanted.duration);
  watchdog.expect(2s + 2 * nanoseconds(wanted.time_to_start),
                  "the work before it never ends while it is held back");
  while (threads_in_calls > 1) std::this_thread::sleep_for(100us);
  check(driver().sync_context());

  // Saving may have to move all of the GPU's memory to the host, and counting patches every
  // instruction.
  const nanoseconds generous = 5min + 1000 * duration;
  watchdog.expect(generous, "saving the GPU's memory took too long");
  uses_heap = held.load().uses_heap;  // First, so that its module's variables are saved too.
  ReplayedLaunch replayed(held.context, held.launch, !uses_heap);
  watchdog.expect(
      2s + 10 * duration,
      "it does not end when it runs alone: it waits for the host or for another kernel");
  replayed.run();
  watchdog.expect(generous, "measuring it took too long");
  // The first rewind reads all memory to find the changes, which empties the cache.
  replayed.rewind();
  replayed.run();
  sample_stalls(replayed, wanted);
  read_counters(replayed, wanted);
  count_instructions(replayed, wanted);
}

}  // namespace

// A thread of our own, because CUPTI does not expect to be driven from inside its callback.
void profile_launch(const spool::WantedLaunch& wanted, const HeldLaunch& held) {
  thread_log().add(spool::ProfileStart{wanted.id});
  flush_spool();
  are_calls_held = true;
  Watchdog watchdog;
  bool uses_heap = false;
  std::future<void> measured;
  {
    const SignalsBlocked inherited_by_the_thread;
    measured = std::async(std::launch::async, [&] {
      is_profiler_thread = true;
      measure(wanted, held, watchdog, uses_heap);
    });
  }
  const auto end = [&](std::string_view fault, bool ends_process) {
    thread_log().add(spool::ProfileEnd{wanted.id, ends_process}, fault);
    flush_spool();
    if (ends_process) _exit(1);
  };
  while (measured.wait_for(50ms) != std::future_status::ready) {
    if (const char* reason = watchdog.overdue()) end(reason, true);
  }
  are_calls_held = uses_heap;
  are_calls_held.notify_all();
  try {
    measured.get();
    end({}, uses_heap);
  } catch (const std::exception& fault) {
    end(fault.what(), uses_heap);
  }
}

void enter_call() {
  if (call_depth++ > 0) return;
  for (++threads_in_calls; are_calls_held; ++threads_in_calls) {
    --threads_in_calls;
    are_calls_held.wait(true);
  }
}

void leave_call() {
  // The call that loaded us began unseen.
  if (call_depth > 0 && --call_depth == 0) --threads_in_calls;
}

bool is_profiling() {
  return is_profiler_thread;
}

}  // namespace warpwise::agent
