#include "analysis/model/units.hpp"

#include <fmt/format.h>

#include <cmath>
#include <initializer_list>

namespace warpwise {
namespace {

std::string scaled(double value, std::initializer_list<std::string_view> units) {
  const std::string_view* unit = units.begin();
  for (; std::abs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const double size = std::abs(value);
  const int decimals = unit == units.begin() || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

}  // namespace

std::string format_time(double nanoseconds) {
  return scaled(nanoseconds, {"ns", "us", "ms", "s"});
}

std::string format_instant(std::int64_t time, std::int64_t step) {
  const bool in_seconds = std::abs(time) >= 1'000'000'000 || step >= 1'000'000'000;
  const std::int64_t unit = in_seconds ? 1'000'000'000 : 1'000'000;
  int decimals = 0;
  for (std::int64_t shown = unit; shown > std::max<std::int64_t>(step, 1); shown /= 10) ++decimals;
  return fmt::format("{:.{}f} {}", ratio(time, unit), decimals, in_seconds ? "s" : "ms");
}

std::string format_bytes(double bytes) {
  return scaled(bytes, {"B", "kB", "MB", "GB", "TB"});
}

std::string format_share(double fraction) {
  if (fraction > 0 && fraction < 0.0005) return "<0.1%";
  return fmt::format("{:.{}f}%", 100 * fraction, fraction > 0 && fraction < 0.0995 ? 1 : 0);
}

std::string format_count(std::int64_t count) {
  return count < 0 ? fmt::to_string(count) : fmt::format("{}", fmt::group_digits(count));
}

std::string format_factor(double factor) {
  if (factor >= 99.95) return format_count(std::llround(std::min(factor, 1e15)));
  return fmt::format("{:.{}f}", factor, factor >= 9.995 ? 1 : factor >= 0.1 ? 2 : 3);
}

std::string count_of(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", format_count(count), count == 1 ? one : many);
}

std::string how_often(std::int64_t count) {
  return count == 1 ? "once" : format_count(count) + " times";
}

}  // namespace warpwise
