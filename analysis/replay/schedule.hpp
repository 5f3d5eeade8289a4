#pragma once

#include "analysis/replay/costs.hpp"
#include "analysis/replay/graph.hpp"

namespace warpwise {

// A program, run: everything happens as early as its dependencies and the GPU's engines allow.
class Schedule {
 public:
  explicit Schedule(const Program& program);

  // Sets the program's latencies and delays so that it runs exactly as observed. The dependency
  // that was met last gets what time is unexplained; the others get the usual costs. A pageable
  // copy is taken to start with its staging, in `observed` too.
  static void fit(Program& program, Observed& observed, const Costs& costs);

  Nanos length() const { return times_.empty() ? 0 : times_.back(); }
  Interval step(Index index) const;
  Interval task(Index index) const;

  const Program& program() const { return program_; }
  const Graph& graph() const { return graph_; }
  Nanos time(Index node) const { return node == none ? 0 : times_[node]; }

  // The node whose time decided that of this one.
  Index cause_of(Index node) const { return causes_[node]; }

 private:
  class Runner;
  struct Fitting;

  Schedule(const Program& program, Fitting* fitting);

  const Program& program_;
  Graph graph_;
  std::vector<Nanos> times_;
  std::vector<Index> causes_;
};

}  // namespace warpwise
