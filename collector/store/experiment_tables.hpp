#pragma once

#include "collector/store/experiment_rows.hpp"
#include "collector/store/tables.hpp"

namespace warpwise {

// In the table of extents, the experiments stand as this run.
inline constexpr std::int64_t whole_file = 0;

using Extents = decltype(std::tuple_cat(AllRows::Each<Extent>(), ExperimentRows::Each<Extent>()));

template <>
struct Table<Experiment> {
  static constexpr const char* name = "experiment";
  static constexpr std::tuple columns{Column{"name", &Experiment::name},
                                      Column{"description", &Experiment::description},
                                      Column{"timed_range", &Experiment::range},
                                      Column{"results_check", &Experiment::check},
                                      Column{"devices", &Experiment::devices},
                                      Column{"start_unix_ns", &Experiment::start_unix_ns},
                                      Column{"interrupted", &Experiment::interrupted}};
};

template <>
struct Table<Variant> {
  static constexpr const char* name = "variant";
  static constexpr std::tuple columns{Column{"experiment_id", &Variant::experiment},
                                      Column{"parent_id", &Variant::parent},
                                      Column{"run_id", &Variant::traced_run},
                                      Column{"name", &Variant::name},
                                      Column{"description", &Variant::description},
                                      Column{"build", &Variant::build},
                                      Column{"state", &Variant::state},
                                      Column{"results", &Variant::results},
                                      Column{"reason", &Variant::reason},
                                      Column{"output", &Variant::output}};
};

template <>
struct Table<VariantRule> {
  static constexpr const char* name = "variant_rule";
  static constexpr std::tuple columns{Column{"variant_id", &VariantRule::variant},
                                      Column{"rule", &VariantRule::rule},
                                      Column{"by_remedy", &VariantRule::by_remedy}};
};

template <>
struct Table<VariantFix> {
  static constexpr const char* name = "variant_fix";
  static constexpr std::tuple columns{
      Column{"variant_id", &VariantFix::variant}, Column{"fix", &VariantFix::fix},
      Column{"changed_calls", &VariantFix::changed_calls}, Column{"note", &VariantFix::note}};
};

template <>
struct Table<VariantSource> {
  static constexpr const char* name = "variant_source";
  static constexpr std::tuple columns{Column{"variant_id", &VariantSource::variant},
                                      Column{"path", &VariantSource::path},
                                      Column{"text", &VariantSource::text}};
};

template <>
struct Table<Timing> {
  static constexpr const char* name = "timing";
  static constexpr std::tuple columns{
      Column{"variant_id", &Timing::variant}, Column{"span_ns", &Timing::span},
      Column{"process_ns", &Timing::whole}, Column{"gpu_shared", &Timing::gpu_shared},
      Column{"throttled", &Timing::throttled}};
};

}  // namespace warpwise
