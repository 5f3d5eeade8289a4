#pragma once

#include <cstddef>
#include <vector>

// Ways to look at a result that is too large to copy to the host. `T` is float or double.
namespace workloads {

struct Sums {
  double values = 0;
  double squares = 0;  ///< Free of cancellation, which makes it the checksum to print.
};

/// Sums `count` device values that lie `stride` apart, always in the same order.
template <typename T>
Sums sum_on_device(const T* values, int count, std::size_t stride = 1);

/// Fetches the device values at `indices`.
template <typename T>
std::vector<T> gather(const T* values, const std::vector<std::size_t>& indices);

}  // namespace workloads
