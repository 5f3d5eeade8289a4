#include "collector/agent/measure/readback_digest.hpp"

#define XXH_INLINE_ALL
#include <unistd.h>
#include <xxhash.h>

#include <optional>
#include <utility>

#include "collector/agent/interpose/call_data.hpp"
#include "collector/agent/spool_writer.hpp"

namespace warpwise::agent {

class ReadbackDigest::Hash {
 public:
  Hash() { XXH3_64bits_reset(&state_); }
  void add(std::string_view bytes) { XXH3_64bits_update(&state_, bytes.data(), bytes.size()); }
  std::uint64_t value() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
};

ReadbackDigest::ReadbackDigest() = default;
ReadbackDigest::~ReadbackDigest() = default;

CUresult ReadbackDigest::intercept(const DriverCall& call) noexcept {
  const CUresult status = call.proceed();
  if (status == CUDA_SUCCESS) shielded([&] { observe(call); });
  return status;
}

void ReadbackDigest::observe(const DriverCall& call) {
  if (call.role() == CallRole::copy) return add_copy(call);
  const std::lock_guard lock(mutex_);
  switch (call.role()) {
    case CallRole::allocate_pinned:
    case CallRole::pin: pinned_.add(*allocation_of(call), {}); break;
    case CallRole::free_pinned:
    case CallRole::unpin: pinned_.remove(call.argument<Word>(0)); break;
    case CallRole::map_pinned: ++digest_.host_pointers; break;
    default:
      if (call.is_launch() && digest_.host_pointers == 0 && may_pass_pinned_memory(call)) {
        ++digest_.host_pointers;
      }
  }
}

// A captured copy runs unseen, which the traced run's count of bytes gives away.
void ReadbackDigest::add_copy(const DriverCall& call) {
  const std::optional<HostRegion> region = readback_of(call);
  if (!region || region->bytes() == 0 || call.is_captured()) return;
  if (!call.is_blocking_copy()) pass_down(own_calls().sync_stream, call.stream());

  Hash* thread = nullptr;
  {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Hash>& known = threads_[gettid()];
    if (!known) known = std::make_unique<Hash>();
    thread = known.get();
  }
  spool::Digest added{region->bytes()};
  Hash copy;
  region->for_each_row([&](std::string_view row) {
    copy.add(row);
    thread->add(row);
    for (; row.size() >= 4; row.remove_prefix(4)) added.values += XXH3_64bits(row.data(), 4);
  });
  added.copies = copy.value();
  added.sizes = XXH3_64bits(&added.bytes, sizeof added.bytes);
  const std::lock_guard lock(mutex_);
  digest_ += added;
}

// A kernel can write its results straight into pinned memory, with no copy to hash.
bool ReadbackDigest::may_pass_pinned_memory(const DriverCall& launch) {
  if (pinned_.empty()) return false;
  const std::optional<KernelLaunch> kernel = kernel_launch_of(launch, true);
  bool found = !kernel;
  if (kernel) pinned_.for_each_named_in(kernel->parameters, [&](const auto&) { found = true; });
  return found;
}

void ReadbackDigest::finish() {
  const std::lock_guard lock(mutex_);
  for (auto& [thread, hash] : threads_) {
    if (hash->value() != Hash().value()) digest_.threads += hash->value();
    *hash = {};
  }
  thread_log().add(std::exchange(digest_, {}));
}

}  // namespace warpwise::agent
