#pragma once

#include <cstddef>
#include <string_view>

namespace workloads {

/// Throws unless entry `index` of `quantity` matches the CPU reference to 1e-9 of `scale`, the
/// quantity's typical size. That admits another order of rounding and nothing else.
void expect_close(std::string_view quantity, std::size_t index, double actual, double expected,
                  double scale);

/// Prints a line of standard output, which holds nothing but results.
void print_result(std::string_view name, double value);

/// The work that any solution must do, however it is written.
struct CompulsoryWork {
  double bytes;
  double flops;  ///< In FP64; a fused multiply-add counts as two.
};

/// Measures this GPU's ceilings and says on standard error how near `work` in `seconds` came.
void report_roofline(const CompulsoryWork& work, double seconds);

}  // namespace workloads
