#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace warpwise::agent {

// A return address, and the word of the stack in which it lies.
struct ReturnSlot {
  const std::uintptr_t* slot;
  std::uintptr_t address;
};

// Recognises a call stack seen before without unwinding it, which would cost more than a launch.
// A return address fixes the size of its frame, and so the slot of the next one. Stacks therefore
// form a tree that is walked with one load and one comparison a frame.
class StackCache {
 public:
  // `base` identifies the depth of the asking frame. Returns 0 for a stack not seen before.
  std::uint32_t find(const void* base) const;

  // Does nothing where a frame of varying size makes the stack unrecognisable.
  void insert(const void* base, std::span<const ReturnSlot> frames, std::uint32_t stack);

 private:
  struct Edge {
    std::uint32_t parent;
    std::uintptr_t value;
    friend bool operator==(const Edge&, const Edge&) = default;
  };
  struct EdgeHash {
    std::size_t operator()(const Edge& edge) const { return edge.value * 31 + edge.parent; }
  };
  struct Node {
    Edge edge;
    const std::uintptr_t* next_slot;  // Null at the outermost frame.
    std::uint32_t stack;
  };

  std::uint32_t child(Edge edge) const;

  std::vector<Node> nodes_{1};  // The root is 0, which also means "none".
  std::unordered_map<Edge, std::uint32_t, EdgeHash> branches_;
};

}  // namespace warpwise::agent
