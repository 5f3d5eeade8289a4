#pragma once

#include <string_view>
#include <vector>

#include "workloads/tracker/physics.hpp"

namespace workloads::tracker {

/// `kind` is "drifts" (random lengths), "uniform" (one drift repeated) or "mixed" (a magnet after
/// every drift).
std::vector<Element> make_line(std::string_view kind, int elements);

/// The FP64 operations that one particle needs to pass the line.
double compulsory_flops(const std::vector<Element>& line);

}  // namespace workloads::tracker
