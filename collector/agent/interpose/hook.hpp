// Stand-ins for the driver's functions. Every one of those takes only integers and pointers, so one
// signature with enough words forwards any of them, in any version.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpwise::agent {

enum class CallRole : std::uint8_t {
  look_up,
  launch,
  launch_cooperative,
  launch_ex,
  copy,
  work,  // Any other GPU work.
  sync_context,
  sync_stream,
  wait,  // For something less than a stream, or only sometimes.
  allocate_pinned,
  pin,
  unpin,
  map_pinned,
  begin_capture,
  end_capture,
  destroy_stream,
  destroy_context,
  other,
};

inline constexpr int no_stream = -1;

struct DriverApi {
  std::string_view name;
  CallRole role;
  int stream_argument;
};

using Word = std::uintptr_t;
using Arguments = std::array<Word, 11>;
using DriverFunction = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

struct Hook {
  const DriverApi* api = nullptr;
  DriverFunction real = nullptr;
  bool per_thread_default = false;  // What stream 0 means to this entry point.
};

// For an exported name such as "cuMemcpyDtoH_v2_ptds". Its api is null if the layer leaves it
// alone.
Hook hook_for_symbol(std::string_view symbol, void* real);

// A function that passes its calls through the layer.
void* stand_in(const Hook& hook);

int dispatch(const Hook& hook, const Arguments& arguments);

}  // namespace warpwise::agent
