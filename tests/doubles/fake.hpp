// What the parts of the fake driver share.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

namespace fake {

inline int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

template <class Target, class Value, class Status>
Status answer(Target* target, Value value, Status status) {
  *target = static_cast<Target>(value);
  return status;
}

// The effect happens when the stream has got through that much more work, and not before.
void occupy(CUstream stream, std::int64_t nanoseconds, std::function<void()> effect = {});
void await(CUstream stream);
void await_all();

// The kernel "spin" takes nanoseconds, and lasts that long. So does "mix", which then sets
// to[i] = 3 * from[i] + add for each of its threads. The third is the one of the fix `graphs`.
struct Kernel {
  Kernel(CUfunction its_function, unsigned its_grid, unsigned its_block, void** parameters);

  void run(CUstream stream, std::uint32_t correlation, std::uint32_t graph) const;

  CUfunction function;
  unsigned grid;
  unsigned block;
  struct {
    std::int64_t nanoseconds;
    unsigned* to;
    const unsigned* from;
    unsigned add;
  } values{};
  std::string uploaded;
};

void trace_kernel(const Kernel& kernel, std::uint32_t correlation, std::uint32_t graph);

CUresult allocate_on_device(CUdeviceptr* memory, std::size_t bytes);
CUresult copy_to_host(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream);

}  // namespace fake
