#include <fmt/ranges.h>

#include <cstdlib>

#include "analysis/rules/finding.hpp"
#include "app/console.hpp"
#include "app/experiments.hpp"
#include "collector/launch/driver_probe.hpp"
#include "collector/launch/installation.hpp"
#include "collector/launch/temporary_folder.hpp"
#include "collector/store/reader.hpp"
#include "collector/store/writer.hpp"

namespace warpwise {
namespace fs = std::filesystem;
namespace {

constexpr const char* description_folder = "share/warpwise/workloads";

std::vector<std::string> chosen_ladders(const std::string& wanted) {
  std::vector<std::string> names = LabCommand::workloads();
  if (wanted.empty()) return names;
  if (std::ranges::contains(names, wanted)) return {wanted};
  throw std::runtime_error(
      fmt::format("there is no workload \"{}\"; choose one of {}", wanted, fmt::join(names, ", ")));
}

// Empty if they can.
std::string why_workloads_cannot_run(const fs::path& programs) {
  return fs::exists(programs) ? probe_driver().fault
                              : "This Warpwise was built without the CUDA toolkit.";
}

// Several files' experiments as one file, whose ids follow on.
fs::path join_files(const std::vector<fs::path>& files, TraceWriter writer) {
  Experiments joined;
  for (const fs::path& file : files) {
    Experiments part = read_experiments(file);
    const std::uint32_t experiments = joined.all<Experiment>().total();
    const std::uint32_t variants = joined.all<Variant>().total();
    ExperimentRows::for_each([&]<class Row>() {
      for (Row& row : part.all<Row>()) {
        if constexpr (std::is_same_v<Row, Variant>) {
          row.experiment.value += experiments;
          if (row.parent) row.parent.value += variants;
          if (row.traced_run) row.traced_run = writer.finish_run(read_trace(file, *row.traced_run));
        } else if constexpr (requires { row.variant; }) {
          row.variant.value += variants;
        }
        joined.add(row);
      }
    });
  }
  writer.write_experiments(joined);
  return writer.publish();
}

}  // namespace

std::vector<std::string> LabCommand::workloads() {
  std::vector<std::string> names;
  for (const fs::directory_entry& file : fs::directory_iterator(installed(description_folder))) {
    if (file.path().extension() == ".toml") names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

int LabCommand::run() const {
  const fs::path descriptions = installed(description_folder);
  const fs::path programs = installed("libexec/warpwise");
  const std::vector<std::string> ladders = chosen_ladders(workload);

  const std::string name_of_file = workload.empty() ? "lab" : "lab-" + workload;
  if (!options.via.command.empty()) return run_experiments_via({}, name_of_file, options);

  if (const std::string why = recorded ? "" : why_workloads_cannot_run(programs);
      recorded || !why.empty()) {
    if (options.quiet && !why.empty()) throw std::runtime_error(why);
    if (!why.empty()) tell("showing recordings. " + why);
    std::vector<fs::path> files;
    files.reserve(ladders.size());
    for (const std::string& name : ladders)
      files.push_back(fs::proximate(installed("share/warpwise/recordings/" + name + ".warpwise")));
    if (!options.destination.output.empty())
      files = {join_files(files, options.destination.open(""))};
    print_experiments(files, options.format, true);
    return 0;
  }

  const char* search_path = std::getenv("PATH");
  setenv("PATH", fmt::format("{}:{}", programs.string(), search_path ? search_path : "").c_str(),
         1);
  const TemporaryFolder empty_folder;
  std::vector<Plan> plans;
  for (const std::string& name : ladders) {
    plans.push_back(read_plan(descriptions / (name + ".toml"), {}, rule_names()));
    plans.back().directory = empty_folder.path();
  }
  return run_experiments(plans, name_of_file, options);
}

}  // namespace warpwise
