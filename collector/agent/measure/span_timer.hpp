#pragma once

#include "collector/agent/measure/gpu_timer.hpp"

namespace warpwise::agent {

// Times a process from its first GPU work to its last. The end is when the program's own wait for
// that work returns. Where it does not wait, a background thread finds the end to a millisecond.
class SpanTimer final : public GpuTimer {
 public:
  SpanTimer();

  void finish() override;

 private:
  spool::Time window_of_work(spool::Time issued) override;
  void saw_work(spool::Time since, spool::Time time) override;
  void losing_stream(BusyStream&) override {}
  void poll();
  void report();

  spool::Window span_{};
  spool::Time reported_end_ = 0;
};

}  // namespace warpwise::agent
