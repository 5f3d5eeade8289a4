#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <variant>

#include "collector/agent/interpose/address_ranges.hpp"
#include "collector/agent/interpose/layer.hpp"
#include "collector/spool/digest.hpp"

namespace warpwise::agent {

// Hashes what the program copies back from the GPU. It waits for each such copy, so a run with this
// unit is not timed.
class ReadbackDigest final : public Unit {
 public:
  ReadbackDigest();
  ~ReadbackDigest() override;

  CUresult intercept(const DriverCall& call) noexcept override;
  void finish() override;

 private:
  class Hash;

  void observe(const DriverCall& call);
  void add_copy(const DriverCall& call);
  bool may_pass_pinned_memory(const DriverCall& launch);

  std::mutex mutex_;
  spool::Digest digest_;
  std::map<pid_t, std::unique_ptr<Hash>> threads_;
  AddressRanges<std::monostate> pinned_;
};

}  // namespace warpwise::agent
