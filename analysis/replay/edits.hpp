// The changes to a program that several fixes are made of.
#pragma once

#include "analysis/replay/replay.hpp"

namespace warpwise {

// The call and its tasks are gone. The order that its wait gave to the GPU's work stays.
void remove_call(Program& program, Step& step);

// The same, for a call that kept the host busy.
void remove_slow_call(const Replay& replay, Program& program, Step& step);

// A long call leaves the caches cold for those that follow it. With it gone, they take the usual
// time.
void warm_what_follows(const Replay& replay, Program& program, const Step& step);

// Kernels in different streams start in the room that each other's last blocks leave.
void share_tail(const Replay& replay, Program& program, Task& task);

// The task starts as soon as the usual costs allow, whatever held it up in the trace.
void start_promptly(Task& task, const Costs& costs);

// The step's copy becomes an ordinary one of that duration, which needs nothing of the host.
void retime_copy(Program& program, Step& step, Nanos duration, const Costs& costs);

inline double pinned_pace(Engine engine, const Costs& costs) {
  return engine == Engine::download ? costs.download_pace : costs.upload_pace;
}

}  // namespace warpwise
