#pragma once

#include <cmath>

#include "workloads/common/random.hpp"

namespace workloads::latency {

inline constexpr int terms = 9;

/// Evaluates a polynomial by Horner's rule. With the load of `x`, that is ten loads a value.
HOST_DEVICE float evaluate(const float* coefficients, float x) {
  float sum = coefficients[0];
  UNROLL
  for (int term = 1; term < terms; ++term) sum = fmaf(sum, x, coefficients[term]);
  return sum;
}

/// A copy of the coefficients, which a kernel keeps in registers.
struct Coefficients {
  float values[terms];

  HOST_DEVICE explicit Coefficients(const float* from) {
    UNROLL
    for (int term = 0; term < terms; ++term) values[term] = from[term];
  }
};

HOST_DEVICE float input_value(int index) {
  return static_cast<float>(random_signed(0, index));
}

/// Fills a device array with the input values.
void initialise(float* in, int count);

}  // namespace workloads::latency
