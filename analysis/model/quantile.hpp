#pragma once

#include <algorithm>
#include <vector>

namespace warpwise {

// The value with that fraction of the others below it. Reorders the values, which must not be
// empty.
template <class Value>
Value quantile(std::vector<Value>& values, double fraction) {
  const auto chosen = values.begin() + static_cast<std::ptrdiff_t>(
                                           static_cast<double>(values.size() - 1) * fraction);
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

}  // namespace warpwise
