// Figures as people read them: three significant digits and a unit.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpwise {

std::string format_time(double nanoseconds);
std::string format_bytes(double bytes);
std::string format_share(double fraction);
std::string format_count(std::int64_t count);
std::string format_factor(double factor);

inline std::string format_time(std::int64_t nanoseconds) {
  return format_time(static_cast<double>(nanoseconds));
}
inline std::string format_bytes(std::int64_t bytes) {
  return format_bytes(static_cast<double>(bytes));
}

// A time since the start, with the digits that tell it from one `step` later: "1.250 s".
std::string format_instant(std::int64_t time, std::int64_t step);

// "1 copy", "2,000 copies".
std::string count_of(std::int64_t count, std::string_view one, std::string_view many);

// "once", "2,000 times".
std::string how_often(std::int64_t count);

inline double ratio(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

}  // namespace warpwise
