#include "workloads/common/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "workloads/common/roofline.hpp"

namespace workloads {
namespace {

/// Prints one rate beside its ceiling and returns their ratio in percent.
double report_rate(const char* name, const char* unit, double rate, double ceiling) {
  const double percent = 100 * rate / ceiling;
  fmt::print(stderr, "{}: {:.0f} of {:.0f} {} ({:.1f}%)\n", name, rate * 1e-9, ceiling * 1e-9, unit,
             percent);
  return percent;
}

}  // namespace

void expect_close(std::string_view quantity, std::size_t index, double actual, double expected,
                  double scale) {
  if (std::abs(actual - expected) <= 1e-9 * scale) return;  // False for NaN.
  throw std::runtime_error(fmt::format("{} {} is {}, but the CPU reference gives {}", quantity,
                                       index, actual, expected));
}

void print_result(std::string_view name, double value) {
  fmt::print("{}: {:.12e}\n", name, value);
}

void report_roofline(const CompulsoryWork& work, double seconds) {
  const double memory = report_rate("bandwidth", "GB/s", work.bytes / seconds, measure_bandwidth());
  const double compute = report_rate("FP64", "GFLOP/s", work.flops / seconds, measure_fp64_rate());
  fmt::print(stderr, "roofline: {:.1f}%\n", std::max(memory, compute));
}

}  // namespace workloads
