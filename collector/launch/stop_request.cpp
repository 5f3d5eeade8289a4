#include "collector/launch/stop_request.hpp"

#include <algorithm>
#include <atomic>

namespace warpwise {
namespace {

std::atomic<int> request;

}  // namespace

void catch_stop_signals() {
  for (const int signal : stop_signals) {
    if (std::signal(signal, note_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void note_signal(int signal) {
  if (std::ranges::count(stop_signals, signal) > 0) request = signal;
}

int stop_signal() {
  return request;
}

}  // namespace warpwise
