// Passes each call of the driver through the units that the run asks for.
#pragma once

#include <cuda.h>
#include <sys/types.h>

#include <atomic>
#include <memory>
#include <vector>

#include "collector/agent/guest.hpp"
#include "collector/agent/interpose/hook.hpp"

namespace warpwise::agent {

class DriverCall;

// One job on the layer. A unit is never destroyed, and the child of a fork gets new ones.
class Unit {
 public:
  virtual ~Unit() = default;

  // Returns what the program will see, usually call.proceed().
  virtual CUresult intercept(DriverCall& call) noexcept = 0;

  // The process is ending, and the driver may still be there. May come more than once.
  virtual void finish() {}
};

using Units = std::vector<std::unique_ptr<Unit>>;

// Outermost first. Defined by the library that is built on the layer.
Units make_units();

class DriverCall {
 public:
  DriverCall(const Hook& hook, const Arguments& arguments, const Units& units)
      : hook_(hook), arguments_(arguments), units_(units) {}

  std::string_view name() const { return hook_.api->name; }
  CallRole role() const { return hook_.api->role; }
  bool is_launch() const { return role() >= CallRole::launch && role() <= CallRole::launch_ex; }
  bool is_gpu_work() const { return role() >= CallRole::launch && role() <= CallRole::work; }
  bool is_blocking_copy() const {
    return role() == CallRole::copy && hook_.api->stream_argument == no_stream;
  }

  template <class Value>
  Value argument(std::size_t index) const {
    return (Value)arguments_[index];
  }

  // Never null: a default stream has its explicit handle.
  CUstream stream() const;

  // Whether the call only adds a node to a graph that is being captured.
  bool is_captured() const;

  // Hands the call to the next unit, or after the last to the driver.
  CUresult proceed() noexcept;

 private:
  const Hook& hook_;
  const Arguments& arguments_;
  const Units& units_;
  std::size_t next_unit_ = 0;
};

class Layer {
 public:
  static Layer& current();

  // For a process that ends without its exit handlers.
  static void finish_early();

  // While one is, asking about a stream can spoil it.
  static bool is_capture_open();

  CUresult pass(const Hook& hook, const Arguments& arguments);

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

}  // namespace warpwise::agent
