// A program's dependencies, by CUDA's rules of order.
#pragma once

#include <array>

#include "analysis/replay/program.hpp"

namespace warpwise {

// An instant that follows at most two earlier ones.
struct Node {
  enum Kind : std::uint8_t {
    handover,  // Of a step: after the host's previous call.
    call_end,  // After its handover, and what it waits for.
    task_end,  // After its step's handover, and the GPU work that it follows.
    join
  };

  std::array<Index, 2> after{none, none};
  Index owner = none;  // The step or the task.
  Kind kind{};
};

struct Graph {
  explicit Graph(const Program& program);

  std::vector<Node> nodes;  // Each follows only earlier ones. The last ends the span.
  std::vector<Index> step_ends;
  std::vector<Index> task_ends;
};

}  // namespace warpwise
