#pragma once

#include <span>

#include "workloads/common/errors.hpp"

namespace workloads::tracker {

/// How many values fill a module's 64 KiB of constant memory.
template <typename T>
inline constexpr std::size_t constant_capacity = (64 << 10) / sizeof(T);

template <typename T>
void copy_to_constant(const T (&symbol)[constant_capacity<T>], std::span<const T> values) {
  require(values.size() <= constant_capacity<T>,
          "a line of this length does not fit in constant memory");
  CUDA_CHECK(cudaMemcpyToSymbol(symbol, values.data(), values.size_bytes()));
}

}  // namespace workloads::tracker
