#pragma once

namespace workloads {

/// `numerator / sqrt(value)` to about two units in the last place, for a positive, normal `value`:
/// the hardware's estimate and one third-order correction. The library's `sqrt`, `rsqrt` and
/// division branch for unusual arguments, and the compiler cannot interleave work across a branch.
__device__ inline double over_sqrt(double numerator, double value) {
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(value));
  const double error = fma(-value, estimate * estimate, 1.0);
  return (numerator * estimate) * fma(error, fma(error, 0.375, 0.5), 1.0);
}

}  // namespace workloads
