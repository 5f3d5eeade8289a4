// Lets a window stop the reading and analysis that one of its threads does.
#pragma once

#include <exception>
#include <stop_token>

namespace warpwise {

// Not a runtime_error, which readers take for a damaged file.
struct Cancelled : std::exception {};

inline thread_local const std::stop_token* this_threads_stop = nullptr;

inline void check_cancelled() {
  if (this_threads_stop != nullptr && this_threads_stop->stop_requested()) throw Cancelled();
}

}  // namespace warpwise
