#pragma once

#include <mutex>
#include <set>

#include "collector/agent/fixes/spinning_mutex.hpp"
#include "collector/agent/interpose/call_data.hpp"

namespace warpwise::agent {

// Puts a wait off until something could tell that it has not happened, and makes it then. More work
// for the same stream cannot tell, so most are never made.
class DeferredWaits final : public Unit {
 public:
  CUresult intercept(const DriverCall& call) noexcept override;
  void catch_up() override;

  // For a sync, or the wait inside a free or a blocking copy. Returns null if it has been put off,
  // and else why it is needed now: a sentence, or an empty one where that is not worth telling.
  const char* put_off(const DriverCall& wait) noexcept;

 private:
  enum class Memory : std::uint8_t { device, pinned, open_to_kernels };

  // A stream with work that nobody has seen finish.
  struct Lane {
    Queue queue;
    pthread_t issuer{};
    std::uint64_t last_issue = 0;
    std::set<Word> allocations = {};  // That its work names.
    bool is_whole = true;
    bool reaches_host = false;
    bool follows_events = false;
    bool is_owed = false;  // The program believes that it has waited for this work.

    bool may_name(Word allocation) const { return !is_whole || allocations.contains(allocation); }
  };

  struct Footprint {
    std::vector<Word> allocations;
    bool is_whole = true;  // If not, it may name any.
    bool reaches_host = false;
    bool ends_lane = false;  // Its stream is idle when it returns.
  };

  CUresult pass_work(const DriverCall& call);
  CUresult pass_wait(const DriverCall& call);
  CUresult pass_other(const DriverCall& call);

  // These are called with the mutex held.
  Footprint footprint_of(const DriverCall& call, const std::optional<KernelLaunch>& launch);
  void add_copy(const DriverCall& copy, Footprint& footprint);
  void add_pointers(std::string_view bytes, Footprint& footprint);
  void add_address(Word address, Footprint& footprint);
  void open_to_kernels(Memory& memory);
  void track_memory(const DriverCall& call);
  bool follows_events(const DriverCall& wait, const Queue& waited) const;  // To any stream.
  void forget(const Queue& queue, std::uint64_t issued_until);

  // Releases the lock while it waits.
  template <class Choose>
  void pay(std::unique_lock<SpinningMutex>& lock, Choose is_due);

  SpinningMutex mutex_;
  std::vector<Lane> lanes_;
  std::uint64_t issues_ = 0;
  AddressRanges<Memory> memory_;
  std::size_t pinned_buffers_ = 0;
  std::size_t open_buffers_ = 0;  // That both the host and kernels may touch.
  const char* lasting_need_ = nullptr;
};

}  // namespace warpwise::agent
