#pragma once

#include "analysis/replay/replay.hpp"

namespace warpwise {

// The remedy of `default-stream`: threads that work side by side get a stream each, and legacy work
// between two streams moves into one of them.
void leave_legacy_stream(const Replay& replay, Program& program);

}  // namespace warpwise
