// What the profiler has spooled of each launch.
#pragma once

#include <compare>
#include <filesystem>
#include <map>
#include <string>

#include "collector/store/instruction_counts.hpp"

namespace warpwise {

struct CodeFunction {
  std::uint32_t cubin = 0;
  std::string symbol;

  // NOLINTNEXTLINE(modernize-use-nullptr): a false alarm
  friend auto operator<=>(const CodeFunction&, const CodeFunction&) = default;
};

struct MeasuredInstruction {
  InstructionCounts counts;
  std::map<std::string, std::int64_t> stalls;
};

struct Measurements {
  std::string fault;
  std::map<std::string, double> counters;
  std::map<CodeFunction, std::map<std::uint32_t, MeasuredInstruction>> code;  // Then by offset.
  bool ended_its_process = true;  // The exit status cannot tell: it may be that of a pipeline.
};

struct ProfilerSpools {
  std::map<std::uint32_t, Measurements> launches;  // Those that were reached.
  std::string notice;
};

ProfilerSpools read_profiler_spools(const std::filesystem::path& folder);

}  // namespace warpwise
