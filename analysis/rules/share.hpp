#pragma once

#include <string>

#include "analysis/model/scope.hpp"

namespace warpwise {

// A cause that holds less of the time than this is not worth a reader's attention.
inline constexpr double least_share = 0.1;

// Judged without the scope's long pauses, unless it is a negligible part of the whole span.
bool matters(const Scope& scope, Nanos time, double least = least_share);

// "12% of the span", with the share outside long pauses where that differs.
std::string describe_share(const Scope& scope, Nanos time);

}  // namespace warpwise
