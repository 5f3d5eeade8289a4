#pragma once

#include <vector>

#include "analysis/model/scope.hpp"

namespace warpwise {

// By thread id: whether the thread issues GPU work side by side with others. Threads that hand
// work to each other, like PyTorch's forward and backward passes, do not.
std::vector<bool> find_concurrent_threads(const Scope& scope);

}  // namespace warpwise
