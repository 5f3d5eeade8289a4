// Keeps freed device and pinned memory for the next allocation of about its size. Blocks are never
// split, so the driver still knows each pointer as an allocation of its own.
#include <unistd.h>

#include <bit>
#include <map>
#include <utility>

#include "collector/agent/fixes/deferred_waits.hpp"
#include "collector/agent/fixes/fix.hpp"

namespace warpwise::agent {
namespace {

// Rounding lets sizes that creep upwards share a block. Large ones would waste too much.
constexpr std::size_t largest_rounded = 64 << 20;
constexpr std::size_t steps_a_doubling = 8;

// Other processes need memory too, and a host that runs out of it gives no error.
constexpr std::size_t kept_part_of_memory = 4;

// Blocks of one kind are alike in all but their size.
struct Kind {
  CallRole role;
  CUcontext context;
  pthread_t thread;  // Reuse by another would tie their streams together.
  Word flags;        // Or the width of a row.
  Word element_bytes;

  auto operator<=>(const Kind&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
  bool is_pinned() const { return role == CallRole::allocate_pinned; }
};

struct Block {
  Kind kind;
  std::size_t size;  // Bytes, or rows.
  std::size_t pitch = 1;
  bool is_spare = false;

  std::size_t bytes() const { return size * pitch; }
};

std::size_t size_argument(const DriverCall& call) {
  return call.role() == CallRole::allocate_pitched ? 3 : 1;
}

Block requested_by(const DriverCall& call) {
  Kind kind{call.role(), current_context(), pthread_self(), 0, 0};
  if (call.name() == "cuMemHostAlloc") kind.flags = call.argument<unsigned>(2);
  if (call.role() == CallRole::allocate_pitched) {
    kind.flags = call.argument<Word>(2);
    kind.element_bytes = call.argument<unsigned>(4);
  }
  return {kind, call.argument<Word>(size_argument(call))};
}

std::size_t rounded(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(1, std::bit_floor(bytes) / steps_a_doubling);
  return bytes > largest_rounded ? bytes : (bytes + step - 1) / step * step;
}

std::size_t most_kept_bytes(const Kind& kind) {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (CUdevice device = 0; !kind.is_pinned() && driver().current_device(&device) == CUDA_SUCCESS)
    driver().device_memory(&bytes, device);
  return bytes / kept_part_of_memory;
}

class Pool final : public Fix {
 public:
  explicit Pool(DeferredWaits& waits) : Fix(BinaryFix::pool), waits_(waits) {
    explain("No allocation followed a free of about its size.");
  }

  CUresult intercept(const DriverCall& call) noexcept override {
    switch (call.role()) {
      case CallRole::allocate:
      case CallRole::allocate_pitched:
      case CallRole::allocate_pinned: return allocate(call);
      case CallRole::free_device:
      case CallRole::free_pinned: return free(call);
      case CallRole::query_memory: return count_spares_as_free(call);
      case CallRole::destroy_context: forget_all(); return call.proceed();
      default: {
        const CUresult status = call.proceed();
        return status == CUDA_ERROR_OUT_OF_MEMORY && give_back() ? call.proceed() : status;
      }
    }
  }

 private:
  CUresult allocate(const DriverCall& call) {
    Block block = requested_by(call);
    const bool is_pitched = call.role() == CallRole::allocate_pitched;
    auto* const address = call.argument<Word*>(0);
    auto* const pitch = is_pitched ? call.argument<Word*>(1) : &block.pitch;
    if (address == nullptr || pitch == nullptr || block.size == 0) return call.proceed();
    if (reuse(block, *address, *pitch)) return CUDA_SUCCESS;

    if (spare_bytes(block.kind) > most_kept_bytes(block.kind)) give_back();
    Arguments arguments = call.arguments();
    Word& size = arguments[size_argument(call)];
    if (!is_pitched) size = rounded(size);
    CUresult status = call.proceed_with(arguments);
    if (status == CUDA_ERROR_OUT_OF_MEMORY) {
      give_back();
      size = block.size;
      status = call.proceed_with(arguments);
    }
    if (status != CUDA_SUCCESS) return status;
    const std::lock_guard lock(mutex_);
    blocks_.insert_or_assign(*address, Block{block.kind, size, *pitch});
    return status;
  }

  bool reuse(const Block& wanted, Word& address, Word& pitch) {
    const std::lock_guard lock(mutex_);
    const auto spare = spares_.lower_bound({wanted.kind, wanted.size});
    if (spare == spares_.end() || spare->first.first != wanted.kind ||
        spare->first.second / 2 > wanted.size) {
      return false;
    }
    Block& block = blocks_.find(address = spare->second)->second;
    spares_.erase(spare);
    block.is_spare = false;
    pitch = block.pitch;
    count_changed(2);  // With the free.
    explain("");
    return true;
  }

  CUresult free(const DriverCall& call) {
    const auto address = call.argument<Word>(0);
    std::unique_lock lock(mutex_);
    const auto found = blocks_.find(address);
    if (found != blocks_.end() && found->second.is_spare) return CUDA_ERROR_INVALID_VALUE;
    const auto node = found != blocks_.end() ? blocks_.extract(found) : Blocks::node_type();
    lock.unlock();
    // A wait of ours would spoil a capture.
    if (!node || Layer::is_capture_open()) return call.proceed();

    Block block = node.mapped();
    const CurrentContext entered(block.kind.context);
    if (block.kind.thread != pthread_self() || waits_.put_off(call) != nullptr) {
      if (pass_down(own_calls().sync_context) != CUDA_SUCCESS) return call.proceed();
    }
    lock.lock();
    block.is_spare = true;
    blocks_.emplace(address, block);
    spares_.emplace(std::pair(block.kind, block.size), address);
    return CUDA_SUCCESS;
  }

  std::size_t spare_bytes(const Kind& like) {
    const std::lock_guard lock(mutex_);
    std::size_t bytes = 0;
    for (const auto& [key, address] : spares_) {
      if (key.first.is_pinned() == like.is_pinned() && key.first.context == like.context)
        bytes += blocks_.find(address)->second.bytes();
    }
    return bytes;
  }

  CUresult count_spares_as_free(const DriverCall& call) {
    const CUresult status = call.proceed();
    if (auto* bytes = call.argument<std::size_t*>(0); status == CUDA_SUCCESS && bytes != nullptr)
      *bytes += spare_bytes({CallRole::allocate, current_context(), {}, 0, 0});
    return status;
  }

  // Returns whether there was anything to give.
  bool give_back() {
    Blocks spare;
    std::unique_lock lock(mutex_);
    for (const auto& [key, address] : std::exchange(spares_, {}))
      spare.insert(blocks_.extract(address));
    lock.unlock();
    for (const auto& [address, block] : spare) {
      const CurrentContext entered(block.kind.context);
      pass_down(block.kind.is_pinned() ? own_calls().free_pinned : own_calls().free_device,
                address);
    }
    return !spare.empty();
  }

  // The driver frees the blocks that are in use, with their context or when the program does.
  void forget_all() {
    give_back();
    const std::lock_guard lock(mutex_);
    std::erase_if(blocks_, [](const auto& entry) { return !entry.second.is_spare; });
  }

  using Blocks = std::map<Word, Block>;

  DeferredWaits& waits_;
  std::mutex mutex_;
  Blocks blocks_;
  std::multimap<std::pair<Kind, std::size_t>, Word> spares_;
};

}  // namespace

std::unique_ptr<Unit> make_pool(DeferredWaits& waits) {
  return std::make_unique<Pool>(waits);
}

}  // namespace warpwise::agent
