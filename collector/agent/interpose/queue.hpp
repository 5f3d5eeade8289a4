#pragma once

#include <atomic>

#include "collector/agent/driver.hpp"

namespace warpwise::agent {

// Unlike a pthread_t, it does not pass to a later thread, whose default stream is another.
inline std::uint64_t thread_number() {
  static std::atomic<std::uint64_t> threads;
  [[gnu::tls_model("initial-exec")]] static thread_local std::uint64_t own = 0;
  return own != 0 ? own : own = ++threads;
}

// A stream, told apart from all others. The handle of a default stream alone does not do that.
struct Queue {
  CUcontext context;
  CUstream handle;  // Null once it has been destroyed.
  std::uint64_t thread;

  Queue(CUcontext its_context, CUstream its_handle)
      : context(its_context),
        handle(its_handle),
        thread(handle == CU_STREAM_PER_THREAD ? thread_number() : 0) {}

  bool is_legacy() const { return handle == CU_STREAM_LEGACY; }
  bool is_default() const { return is_legacy() || handle == CU_STREAM_PER_THREAD; }

  bool operator==(const Queue& other) const {
    return handle == other.handle &&
           (!is_default() || (context == other.context && thread == other.thread));
  }

  // Whether work in one may have to wait for earlier work in the other.
  bool is_ordered_with(const Queue& other) const {
    return *this == other || (context == other.context && (is_legacy() || other.is_legacy()));
  }

  // A per-thread default stream answers only to its own thread.
  bool is_reachable() const {
    return handle != nullptr && (handle != CU_STREAM_PER_THREAD || thread == thread_number());
  }

  // The legacy stream follows every thread's default stream, so it can stand in for one.
  CUstream nearest_handle() const { return is_reachable() ? handle : CU_STREAM_LEGACY; }

  // Only of one that is reachable.
  bool is_running() const {
    const CurrentContext entered(context);
    return driver().query_stream(handle) == CUDA_ERROR_NOT_READY;
  }
};

}  // namespace warpwise::agent
