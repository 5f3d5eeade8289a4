#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "collector/agent/measure/gpu_timer.hpp"

namespace warpwise::agent {

// Learns when a stream's work ends without waiting for it: an event follows the work, and its time
// is read later. Each gives a spool::Window.
class FinishLines {
 public:
  void draw(const BusyStream& stream);

  // Waits for all of them, and gives up the events, which their context may not outlive.
  void settle();

 private:
  struct Line {
    CUevent event;
    spool::Time since;
  };
  struct ContextLines {
    std::deque<Line> pending;
    std::vector<CUevent> spare;
    CUstream clock_stream = nullptr;
  };

  CUevent take_event(ContextLines& lines);
  void read_crossed(CUcontext context, ContextLines& lines, bool wait);

  std::mutex reader_mutex_;  // Taken first.
  std::mutex mutex_;
  std::map<CUcontext, ContextLines> contexts_;
  bool has_reader_ = false;
};

}  // namespace warpwise::agent
