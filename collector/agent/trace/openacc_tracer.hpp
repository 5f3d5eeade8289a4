// The OpenACC profiling interface, as its specification lays it out. Each compiler ships its own
// acc_prof.h, so the little that is needed is declared here.
#pragma once

#include <cstddef>

namespace warpwise::agent {

struct AccProfileInfo {
  int event;
  int valid_bytes;
  int version;
  int device_type;
  int device_number;
  int thread_id;
  std::ptrdiff_t async;
  std::ptrdiff_t async_queue;
  const char* source_file;
  const char* function;
  int line;
};

using AccCallback = void (*)(const AccProfileInfo*, void* event_info, void* api_info);
using AccRegister = void (*)(int event, AccCallback callback, int mode);

// Records compute and data regions as ranges in the domain "OpenACC".
void trace_openacc(AccRegister register_callback);

}  // namespace warpwise::agent
