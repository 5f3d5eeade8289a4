#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/model/overview.hpp"
#include "analysis/stats/table.hpp"

namespace warpwise {

// Sums of kernels, calls, copies and ranges by name, over any number of files.
class Statistics {
 public:
  static constexpr std::array<std::string_view, 4> table_keys{"kernels", "calls", "copies",
                                                              "ranges"};

  void add(const Scope& scope);

  const Overview& overview() const { return overview_; }
  std::vector<StatsTable> tables();

 private:
  using Durations = std::vector<Nanos>;
  using Key = std::pair<std::string, std::string>;

  struct KernelGroup {
    Durations durations;
    std::string name;
    std::int64_t registers = 0;
    std::int64_t shared_bytes = 0;
    std::optional<std::int32_t> local_bytes;
    std::string site;
  };
  struct CallGroup {
    Durations durations;
    std::int64_t failed = 0;
  };
  struct CopyGroup {
    Durations durations;
    std::int64_t bytes = 0;
  };
  struct RangeGroup {
    Durations durations;
    std::int64_t gpu_operations = 0;
    Nanos gpu_time = 0;
    Nanos gpu_time_of_all_threads = 0;
  };

  void add_kernels(const Scope& scope);
  void add_calls(const Scope& scope);
  void add_copies(const Scope& scope);
  void add_ranges(const Scope& scope);

  Overview overview_;
  std::map<std::string, KernelGroup> kernels_;  // By signature.
  std::map<std::string, CallGroup> calls_;
  std::map<Key, CopyGroup> copies_;   // By operation and memory.
  std::map<Key, RangeGroup> ranges_;  // By name and domain.
};

}  // namespace warpwise
