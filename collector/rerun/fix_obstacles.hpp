#pragma once

#include <map>
#include <string>

#include "collector/spool/format.hpp"
#include "collector/store/trace.hpp"

namespace warpwise {

// The fixes that cannot be trusted with a program, each with the reason. `census` is the layer's,
// from the run of the trace.
std::map<BinaryFix, std::string> obstacles_to_fixes(const Trace& trace,
                                                    const spool::Census& census);

bool uses_managed_memory(const Trace& trace);

}  // namespace warpwise
