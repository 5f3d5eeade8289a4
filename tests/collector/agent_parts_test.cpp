#include <array>
#include <map>
#include <thread>

#include "collector/agent/byte_ring.hpp"
#include "collector/agent/trace/api_catalog.hpp"
#include "collector/agent/trace/stack_cache.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace warpwise::test {
namespace {

using namespace agent;

TEST_CASE("the stack cache knows exactly the stacks that it was given", "[agent][property]") {
  Random random(1);
  StackCache cache;
  std::map<std::vector<std::uintptr_t>, std::uint32_t> known;
  std::array<std::uintptr_t, 64> memory{};
  for (int round = 0; round < 5000; ++round) {
    for (std::uintptr_t& word : memory) word = 1 + random.below(4U);
    // As in real code, a return address fixes the size of its frame; 1 is the outermost function.
    std::vector<ReturnSlot> frames;
    std::vector<std::uintptr_t> addresses;
    for (std::size_t at = 0; frames.size() < 6 && (frames.empty() || addresses.back() != 1);
         at += memory[at]) {
      frames.push_back({&memory[at], memory[at]});
      addresses.push_back(memory[at]);
    }
    std::uint32_t& id = known[addresses];
    REQUIRE(cache.find(memory.data()) == id);
    if (id != 0) continue;
    id = static_cast<std::uint32_t>(known.size());
    cache.insert(memory.data(), frames, id);
  }
  CHECK(cache.find(&memory[1]) == 0);
}

TEST_CASE("the ring hands over every byte in order, round after round", "[agent][property]") {
  constexpr std::size_t total = 3 * ByteRing::capacity;
  std::string sent(total, '\0');
  Random random(2);
  for (char& byte : sent) byte = static_cast<char>(random.below(256));
  ByteRing ring;
  const std::jthread writer([&] {
    for (std::string_view rest = sent; !rest.empty(); ring.publish()) {
      const std::string_view piece =
          rest.substr(0, std::min(ring.room(), random.below(total / 50)));
      ring.append(piece);
      rest.remove_prefix(piece.size());
    }
  });
  std::string received;
  while (received.size() < total) {
    ring.drain([&](std::string_view first, std::string_view second) {
      received.append(first).append(second);
    });
  }
  CHECK((received == sent));
}

TEST_CASE("calls go by the names that users write", "[agent]") {
  CHECK(name_as_written("cudaMemcpy_ptds_v7000") == "cudaMemcpy");
  CHECK(name_as_written("cuMemAlloc_v2") == "cuMemAlloc");
  CHECK(name_as_written("__cudaLaunchKernel_ptsz_v13000") == "cudaLaunchKernel");
  CHECK(role_of(name_as_written("__cudaPushCallConfiguration_v13000")) == ApiRole::ignored);
  CHECK(role_of("cudaGetDevice") == ApiRole::ignored);
  CHECK(role_of("cudaGetDeviceProperties") == ApiRole::plain);
  CHECK(runtime_error_name(2) == "cudaErrorMemoryAllocation");
}

}  // namespace
}  // namespace warpwise::test
