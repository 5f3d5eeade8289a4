#pragma once

#include <list>
#include <unordered_map>

#include "collector/agent/fixes/operation.hpp"

namespace warpwise::agent {

// Graphs for the sequences of operations that come again and again, in one context.
class GraphCache {
 public:
  // A graph that does just this, or null where none is worth making yet or none can be made.
  // `shape` covers the shapes of all the operations.
  CUgraphExec graph_for(std::uint64_t shape, std::span<const Operation> operations);

  void clear();

 private:
  struct Instance {
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    std::vector<CUgraphNode> nodes;
    std::vector<Operation> operations;

    bool build(std::span<const Operation> wanted);
    bool update(std::span<const Operation> wanted);
    void destroy() const;
  };

  struct Sequence {
    int sightings = 0;
    bool is_refused = false;
    std::list<Instance> instances;  // The latest first.
  };

  std::unordered_map<std::uint64_t, Sequence> sequences_;
  std::size_t nodes_ = 0;
};

}  // namespace warpwise::agent
