// What the programs of fix-client share. They use the driver API, on a GPU or on the fake driver.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <span>

namespace client {

inline constexpr unsigned words = 256;
inline constexpr std::size_t bytes = words * sizeof(unsigned);

// As `add`, it makes `from` the address of the real one.
inline constexpr unsigned through_pointer = ~0U;

void check(CUresult result);

// Once that many microseconds have passed, to[i] = 3 * from[i] + add. Order matters to that.
void mix(CUdeviceptr to, CUdeviceptr from, unsigned add, CUstream stream = nullptr,
         std::int64_t microseconds = 0, unsigned blocks = words / 64);

CUdeviceptr allocate(std::size_t size = bytes);
std::span<unsigned> allocate_pinned();
CUstream create_stream(unsigned flags = CU_STREAM_NON_BLOCKING);

inline CUdeviceptr on_device(std::span<unsigned> pinned) {
  return reinterpret_cast<CUdeviceptr>(pinned.data());
}

// Adds to the result that the program prints.
void consume(std::span<const unsigned> values);
void consume(CUdeviceptr values, std::size_t count = words);

void run_random_program(unsigned seed);

}  // namespace client
