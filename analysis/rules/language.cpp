#include "analysis/rules/language.hpp"

#include <algorithm>

#include "analysis/model/place.hpp"

namespace warpwise {

std::string_view language_of(const Trace& trace) {
  const auto any_begins = [&](const auto& rows, auto field, std::string_view prefix) {
    return std::ranges::any_of(
        rows, [&](const auto& row) { return trace.text(row.*field).starts_with(prefix); });
  };
  if (any_begins(trace.all<Site>(), &Site::via, "aten::")) return "pytorch";
  if (any_begins(trace.all<Function>(), &Function::name, "cupy_")) return "cupy";
  if (any_begins(trace.all<Range>(), &Range::domain, "OpenACC")) return "openacc";
  const bool python = std::ranges::any_of(trace.all<Site>(), is_script);
  return python ? "python" : "cuda";
}

}  // namespace warpwise
