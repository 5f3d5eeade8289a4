#include "collector/agent/trace/stack_cache.hpp"

namespace warpwise::agent {
namespace {

// 4 MB a thread, or a few thousand deep stacks. Past it the cache starts again.
constexpr std::size_t most_nodes = 1 << 17;

}  // namespace

// Nodes added together lie in a row, so only a branch needs the hash table.
std::uint32_t StackCache::child(Edge edge) const {
  const std::uint32_t next = edge.parent + 1;
  if (next < nodes_.size() && nodes_[next].edge == edge) return next;
  const auto branch = branches_.find(edge);
  return branch == branches_.end() ? 0 : branch->second;
}

[[gnu::no_sanitize_address]] std::uint32_t StackCache::find(const void* base) const {
  std::uint32_t node = child({0, reinterpret_cast<std::uintptr_t>(base)});
  while (nodes_[node].next_slot != nullptr) node = child({node, *nodes_[node].next_slot});
  return nodes_[node].stack;
}

void StackCache::insert(const void* base, std::span<const ReturnSlot> frames, std::uint32_t stack) {
  if (nodes_.size() + frames.size() >= most_nodes) *this = {};
  Edge edge{0, reinterpret_cast<std::uintptr_t>(base)};
  for (std::size_t depth = 0;; ++depth) {
    const bool outermost = depth == frames.size();
    const std::uintptr_t* slot = outermost ? nullptr : frames[depth].slot;
    std::uint32_t node = child(edge);
    if (node == 0) {
      node = static_cast<std::uint32_t>(nodes_.size());
      nodes_.push_back({edge, slot, outermost ? stack : 0});
      if (node != edge.parent + 1) branches_.emplace(edge, node);
    }
    if (outermost || nodes_[node].next_slot != slot) return;
    edge = {node, frames[depth].address};
  }
}

}  // namespace warpwise::agent
