#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "collector/launch/child_process.hpp"
#include "collector/store/writer.hpp"

namespace warpwise {

struct UsedGpu {
  std::string uuid;
  int driver_version = 0;
};

using CostSource = std::function<std::vector<Cost>(const UsedGpu&)>;

struct RecordOptions {
  std::string run_name;
  bool anonymous = false;  // Leave out the host, folders and GPU serial numbers.
  std::function<void(std::string_view)> tell = [](std::string_view) {};
  CostSource costs_of = {};  // Asked once the program has ended.

  // The command and folder to store, where a scratch copy stands in for them.
  std::optional<Launch> as_asked = {};
};

// Runs the program under the agent and adds the run to the writer while it goes on.
// If the trace cannot be written, the program still runs to its end before this throws.
ExitStatus record_run(Launch launch, const RecordOptions& options, TraceWriter& writer);

}  // namespace warpwise
