#pragma once

namespace workloads {

/// Bytes read plus bytes written a second, by the faster of a copy kernel and `cudaMemcpy`.
double measure_bandwidth();

/// FP64 operations a second in a loop of nothing but fused multiply-adds, counted as two each.
double measure_fp64_rate();

}  // namespace workloads
