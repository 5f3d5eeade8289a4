#pragma once

#include <cstdint>
#include <random>

namespace warpwise::test {

// Seeded, so that a failing property fails again.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  template <class Integer>
  Integer below(Integer limit) {
    return static_cast<Integer>(engine_() % static_cast<std::uint64_t>(limit));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace warpwise::test
