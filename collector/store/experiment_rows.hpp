// The tables that belong to a file as a whole. resources/schema.sql documents the fields.
#pragma once

#include "collector/store/binary_fix.hpp"
#include "collector/store/trace.hpp"

namespace warpwise {

struct Experiment {
  std::string name;
  std::string description;
  std::string range;
  std::string check;
  std::string devices;
  std::int64_t start_unix_ns = 0;
  bool interrupted = false;
};

struct Variant {
  Id<Experiment> experiment;
  Id<Variant> parent;
  std::optional<std::uint32_t> traced_run;
  std::string name;
  std::string description;
  std::string build;
  VariantState state{};
  Results results{};
  std::string reason;
  std::string output;
};

struct VariantRule {
  Id<Variant> variant;
  std::string rule;
  bool by_remedy = true;
};

struct VariantFix {
  Id<Variant> variant;
  BinaryFix fix{};
  std::int64_t changed_calls = 0;
  std::string note;
};

struct VariantSource {
  Id<Variant> variant;
  std::string path;
  std::string text;
};

struct Timing {
  Id<Variant> variant;
  std::optional<Nanos> span;
  Nanos whole = 0;
  bool gpu_shared = false;
  bool throttled = false;
};

using ExperimentRows =
    RowTypes<Experiment, Variant, VariantRule, VariantFix, VariantSource, Timing>;
using Experiments = Tables<ExperimentRows>;

}  // namespace warpwise
