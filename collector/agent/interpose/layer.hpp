// Passes each call of the driver through the units that the run asks for.
#pragma once

#include <cuda.h>
#include <sys/types.h>

#include <atomic>
#include <memory>
#include <vector>

#include "collector/agent/guest.hpp"
#include "collector/agent/interpose/hook.hpp"
#include "collector/agent/interpose/queue.hpp"

namespace warpwise::agent {

class DriverCall;

// One job on the layer. A unit is never destroyed, and the child of a fork gets new ones.
class Unit {
 public:
  virtual ~Unit() = default;

  // Returns what the program will see, usually call.proceed().
  virtual CUresult intercept(const DriverCall& call) noexcept = 0;

  // Issues the GPU work that it has held back.
  virtual void release_work() {}

  // Makes the waits that it has put off.
  virtual void catch_up() {}

  // The process is ending, and the driver may still be there. May come more than once.
  virtual void finish() {}

 protected:
  // A call of the unit's own, which only the units after it see.
  template <class... Values>
  CUresult pass_down(const Hook& hook, Values... values) const {
    return pass_words_down(hook, {(Word)values...});
  }
  CUresult pass_words_down(const Hook& hook, const Arguments& arguments) const;

 private:
  friend class DriverCall;
  friend class Layer;

  Unit* next_ = nullptr;
};

using Units = std::vector<std::unique_ptr<Unit>>;

// Outermost first. Defined by the library that is built on the layer. An NVTX call can bring this
// about before the driver is loaded, so no unit may touch that while it is made.
Units make_units();

// What units call by themselves.
struct OwnCalls {
  Hook launch = hook_in_driver("cuLaunchKernel");
  Hook launch_graph = hook_in_driver("cuGraphLaunch");
  Hook copy_to_device = hook_in_driver("cuMemcpyHtoDAsync_v2");
  Hook copy_to_host = hook_in_driver("cuMemcpyDtoHAsync_v2");
  Hook copy_on_device = hook_in_driver("cuMemcpyDtoDAsync_v2");
  Hook set_8 = hook_in_driver("cuMemsetD8Async");
  Hook set_16 = hook_in_driver("cuMemsetD16Async");
  Hook set_32 = hook_in_driver("cuMemsetD32Async");
  Hook sync_stream = hook_in_driver("cuStreamSynchronize");
  Hook query_stream = hook_in_driver("cuStreamQuery");
  Hook sync_context = hook_in_driver("cuCtxSynchronize");
  Hook free_device = hook_in_driver("cuMemFree_v2");
  Hook free_pinned = hook_in_driver("cuMemFreeHost");
};
const OwnCalls& own_calls();

class DriverCall {
 public:
  DriverCall(const Hook& hook, const Arguments& arguments, Unit* next, bool is_from_program)
      : hook_(hook), arguments_(arguments), next_(next), is_from_program_(is_from_program) {}

  const DriverApi& api() const { return *hook_.api; }
  std::string_view name() const { return api().name; }
  CallRole role() const { return api().role; }
  bool is_from_program() const { return is_from_program_; }

  bool is_launch() const { return is_in(CallRole::launch, CallRole::launch_ex); }
  bool is_gpu_work() const { return is_in(CallRole::launch, CallRole::graph); }
  bool is_in_stream() const { return is_in(CallRole::launch, CallRole::query_stream); }
  bool ignores_work() const { return is_in(CallRole::allocate, CallRole::query_memory); }
  bool is_blocking_copy() const {
    return role() == CallRole::copy && api().stream_argument == no_stream;
  }

  bool is_sync() const {
    return role() == CallRole::sync_stream || is_in(CallRole::sync_context, CallRole::sync_event);
  }

  // Whether it waits for GPU work, or asks whether that has ended.
  bool is_wait() const {
    return is_in(CallRole::sync_stream, CallRole::query_stream) ||
           is_in(CallRole::sync_context, CallRole::query_event) || role() == CallRole::free_device;
  }

  const Arguments& arguments() const { return arguments_; }

  template <class Value>
  Value argument(std::size_t index) const {
    return (Value)arguments_[index];
  }

  // Never null: a default stream has its explicit handle.
  CUstream stream() const;

  // Of a call without a stream, only the context means anything.
  Queue queue() const;

  // Whether the call only adds a node to a graph that is being captured.
  bool is_captured() const;

  // Hands the call to the next unit, or after the last to the driver.
  CUresult proceed() const noexcept { return proceed_as(hook_, arguments_); }
  CUresult proceed_with(const Arguments& changed) const noexcept {
    return proceed_as(hook_, changed);
  }
  CUresult proceed_as(const Hook& hook, const Arguments& arguments) const noexcept;

 private:
  bool is_in(CallRole first, CallRole last) const { return role() >= first && role() <= last; }

  const Hook& hook_;
  const Arguments& arguments_;
  Unit* next_;
  bool is_from_program_;
};

class Layer {
 public:
  static Layer& current();

  // For a process that ends without its exit handlers.
  static void finish_early();

  // While one is, asking about a stream can spoil it.
  static bool is_capture_open();

  // Changes whenever a kernel's handle may come to mean another kernel.
  static std::uint32_t code_generation();

  CUresult pass(const Hook& hook, const Arguments& arguments);

  // Outermost first, so that what one gives up reaches the others in time.
  void for_each(void (Unit::*step)()) const;

  template <class Wanted>
  Wanted* find() const {
    for (const auto& unit : units_) {
      if (auto* wanted = dynamic_cast<Wanted*>(unit.get())) return wanted;
    }
    return nullptr;
  }

 private:
  Layer();
  static void finish_units();

  const pid_t pid_;
  Units units_;
  std::atomic<bool> has_seen_work_ = false;
};

// While it lives, the thread's calls go straight to the driver. The driver's calls to itself, a
// tracer's and a signal handler's must not enter a unit a second time.
class InsideLayer {
 public:
  InsideLayer();
  ~InsideLayer();
  InsideLayer(const InsideLayer&) = delete;
  InsideLayer& operator=(const InsideLayer&) = delete;

 private:
  bool was_inside_;
};

}  // namespace warpwise::agent
