// What can be told of an imported call from its name and status alone.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "collector/store/kinds.hpp"

namespace warpwise {

inline bool is_runtime_call(std::string_view name) {
  return name.starts_with("cuda");
}

bool is_launch(std::string_view name);
std::optional<SyncKind> sync_kind_of(std::string_view name);

// Empty for success, and for the "not ready" of a query.
std::string error_name(int status);

std::optional<FailureKind> failure_kind_of(std::string_view name, std::string_view error);

}  // namespace warpwise
