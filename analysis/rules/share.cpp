#include "analysis/rules/share.hpp"

#include <fmt/core.h>

#include "analysis/model/units.hpp"

namespace warpwise {

bool matters(const Scope& scope, Nanos time, double least) {
  return ratio(time, scope.steady_time()) >= least &&
         ratio(time, scope.span().length()) >= least_share / 10;
}

std::string describe_share(const Scope& scope, Nanos time) {
  const double whole = ratio(time, scope.span().length());
  const double steady = ratio(time, scope.steady_time());
  return fmt::format("{} of the span{}", format_share(whole),
                     steady < whole + least_share / 2
                         ? ""
                         : fmt::format(" ({} without its long pauses)", format_share(steady)));
}

}  // namespace warpwise
