// What both timers need: which streams may still be working. Neither makes the program wait.
#pragma once

#include <mutex>
#include <set>
#include <vector>

#include "collector/agent/interpose/layer.hpp"
#include "collector/spool/format.hpp"

namespace warpwise::agent {

// A stream with work that nobody has seen finish.
struct BusyStream : Queue {
  pthread_t issuer;
  spool::Time since;       // When the timed window that the work belongs to began.
  spool::Time last_issue;  // Later launches of the same epoch do not count.
};

class GpuTimer : public Unit {
 public:
  CUresult intercept(const DriverCall& call) noexcept final;

 protected:
  // Of a thread's launches to one stream, only the first in each epoch is noted. So one must begin
  // before anything asks whether a stream is idle, or changes which window is open.
  void begin_epoch() { ++epoch_; }

  // All of these are called with the mutex held.

  // The start of the window that work issued now belongs to, or 0 if it is not timed.
  virtual spool::Time window_of_work(spool::Time issued) = 0;

  // Something issued in that window was running until about `time`.
  virtual void saw_work(spool::Time since, spool::Time time) = 0;

  // The last chance to ask a stream that is still running.
  virtual void losing_stream(BusyStream& stream) = 0;

  // Waits for whatever is left, since a context or the process is about to end.
  virtual void settle();

  std::mutex mutex_;
  std::vector<BusyStream> busy_;
  std::atomic<int> waiting_threads_ = 0;

 private:
  void add_work(const DriverCall& call, spool::Time start, spool::Time end);
  void end_wait(const DriverCall& call, CUresult status, spool::Time start, spool::Time end);
  void let_go(CUstream handle);

  std::set<CUcontext> contexts_;
  std::atomic<std::uint64_t> epoch_ = 1;
};

}  // namespace warpwise::agent
