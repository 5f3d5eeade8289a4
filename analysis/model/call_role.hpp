#pragma once

#include <vector>

#include "collector/store/trace.hpp"

namespace warpwise {

// What a call of the runtime or the driver is for, as its name tells.
enum class Role : std::uint8_t {
  other,
  launch,
  graph_launch,
  copy,
  memset,
  sync,
  query,
  order,  // Records an event, or makes a stream wait for one.
  allocate,
  release,
  load  // Starts the driver, or loads machine code.
};

// Indexed by the id of a call's name.
std::vector<Role> roles_by_name(const Trace& trace);

inline bool issues_work(Role role) {
  return role == Role::launch || role == Role::graph_launch || role == Role::copy ||
         role == Role::memset;
}

inline bool is_async(std::string_view call) {
  return call.ends_with("Async");
}

}  // namespace warpwise
