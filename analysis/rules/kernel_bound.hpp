#pragma once

#include "analysis/model/occupancy.hpp"
#include "analysis/rules/rule.hpp"

namespace warpwise {

// How many times faster a launch could be at the very most; 1 if it is fine.
using Headroom = std::function<double(const Shape&, const Device&)>;

// Sets a rule's own placeholders from the worst launch, and returns its topic.
using DescribeLaunch = std::function<std::string_view(const Shape&, const Device&)>;

// For rules that judge kernels by their geometry alone, and so know only a bound. Left out are
// kernels that are short, meant to share the GPU, or blamed for their private arrays.
Verdict bound_kernels(const Replay& replay, AdviceText& text, const Headroom& headroom,
                      const DescribeLaunch& describe);

// Whether the kernel's stack frame is large enough to slow it down.
bool has_private_arrays(const Trace& trace, const Shape& shape, const Device& device);

}  // namespace warpwise
