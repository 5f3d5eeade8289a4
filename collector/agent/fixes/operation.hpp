// GPU work that can be kept for later, and then issued by itself or as a node of a graph.
#pragma once

#include <span>
#include <variant>

#include "collector/agent/interpose/call_data.hpp"

namespace warpwise::agent {

struct Fill {
  Word to = 0;
  unsigned value = 0;
  unsigned element_bytes = 0;
  std::size_t elements = 0;

  bool operator==(const Fill&) const = default;
};

using Operation = std::variant<KernelLaunch, Fill, LinearCopy>;

// Nothing for work that may involve the host, or that a graph would run differently.
std::optional<Operation> operation_of(const DriverCall& call);

// Covers all that a graph's node cannot change, and all that could make the driver refuse it.
std::uint64_t shape_of(const Operation& operation);

// The call that issues an operation. Its arguments point into both.
struct Reissue {
  Reissue(const Operation& operation, CUstream stream);

  const Hook* hook = nullptr;
  Arguments arguments{};

 private:
  std::vector<void*> values_;
};

CUresult add_node(CUgraph graph, CUgraphNode after, const Operation& operation, CUgraphNode& node);
CUresult update_node(CUgraphExec graph, CUgraphNode node, const KernelLaunch& launch);

}  // namespace warpwise::agent
