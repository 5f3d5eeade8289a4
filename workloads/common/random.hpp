#pragma once

#include <cstdint>

#include "workloads/common/portable.hpp"

namespace workloads {

/// Draw number `counter` of a SplitMix64 sequence with a fixed seed. It has no state, so the GPU
/// can fill an array in parallel and the CPU can repeat any one entry.
HOST_DEVICE std::uint64_t random_bits(int sequence, int counter) {
  constexpr std::uint64_t seed = 0x5eed;
  const auto draw =
      static_cast<std::uint64_t>(sequence) << 32 | static_cast<std::uint32_t>(counter);
  std::uint64_t bits = (seed + draw) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// Uniform in [-1, 1).
HOST_DEVICE double random_signed(int sequence, int counter) {
  return static_cast<double>(static_cast<std::int64_t>(random_bits(sequence, counter)) >> 11) *
         0x1p-52;
}

/// Which of `count` items to check as sample number `sample`. The two ends come first, since that
/// is where indexing goes wrong.
inline int sample_index(int sample, int count) {
  if (sample < 2) return sample == 0 ? 0 : count - 1;
  return static_cast<int>(random_bits(-1, sample) % static_cast<std::uint64_t>(count));
}

}  // namespace workloads
