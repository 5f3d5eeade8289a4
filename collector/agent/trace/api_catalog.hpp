// What the tracer does with each CUDA function, decided by name so that new ones need no entry.
#pragma once

#include <cstdint>
#include <string_view>

#include "collector/binary/api_names.hpp"

namespace warpwise::agent {

enum class ApiRole : std::uint8_t {
  ignored,  // Instant look-ups, which would cost more to record than to make.
  plain,
  launch,     // Its parameters begin with the function.
  launch_ex,  // Its parameters begin with a configuration, then the function.
  runtime_launch,
  allocate,  // Its second parameter is the size.
  instantiate_graph,
  begin_capture,
  end_capture,
  record_event,
  wait_event,
  sync_event,
  sync_stream,
  sync_context,
};

ApiRole role_of(std::string_view written_name);

// The enumerator for a cudaError_t, without needing the runtime library. Empty if unknown.
std::string_view runtime_error_name(int code);

}  // namespace warpwise::agent
