// Each command is a struct of its options, filled in by grammar.cpp, and a run() in a file of its
// own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "collector/record/window_options.hpp"

namespace warpwise {

class PendingFile;
class Scope;
class Subject;
class TraceWriter;
enum class IfExists;
enum class Language : std::uint8_t;

enum class Format { text, json, csv };

// Told apart from 1, which means that nothing could be checked.
inline constexpr int exit_gate_failed = 3;

struct Inputs {
  std::vector<std::string> files;  // Each may end in :VARIANT.
  std::optional<std::string> range;

  // Loads one file at a time.
  void for_each_scope(const std::function<void(const Subject&, const Scope&)>& visit) const;
};

struct Destination {
  std::filesystem::path output;
  bool force = false;
  bool anonymous = false;

  std::filesystem::path path(const std::string& default_name) const;
  IfExists if_exists() const;
  TraceWriter open(const std::string& default_name) const;

  // For a file that is made from those, and so must not be one of them.
  PendingFile open_beside(const Inputs& inputs) const;
  void refuse_to_replace(const Inputs& inputs) const;
};

std::string program_name(const std::vector<std::string>& command);

struct DeepOptions {
  bool is_wanted = false;
  std::string kernel;  // Part of a name; empty for those that take most time.
};

struct Via {
  std::string command;  // Empty for this machine.
  std::string folder;
  std::vector<std::string> variables;
  std::vector<std::string> words;  // The command line, without what concerns only this machine.
};

struct RecordCommand {
  std::vector<std::string> command;
  Destination destination;
  bool quiet = false;
  DeepOptions deep;
  bool in_place = false;
  WindowOptions window;
  std::int64_t most_bytes = 4'000'000'000;
  Via via;

  int run() const;
};

struct AdviseCommand {
  Inputs inputs;
  std::optional<Language> language;
  std::vector<std::string> fail_on;
  Format format = Format::text;

  int run() const;
};

struct ReportCommand {
  Inputs inputs;
  Destination destination;
  std::optional<Language> language;
  bool keeps_private = false;

  int run() const;
};

struct ExportCommand {
  Inputs inputs;
  Destination destination;

  int run() const;
};

struct StatsCommand {
  Inputs inputs;
  Format format = Format::text;
  std::vector<std::string> tables;
  std::size_t top = 15;

  int run() const;
};

struct ExperimentOptions {
  Destination destination;
  Format format = Format::text;
  std::optional<double> budget;
  bool in_place = false;
  DeepOptions deep;
  bool quiet = false;
  Via via;
};

struct TryCommand {
  std::vector<std::string> command;
  std::filesystem::path variants;
  std::vector<std::string> fixes;  // Each names those of one variant.
  std::optional<std::string> range;
  std::optional<std::int64_t> count;
  ExperimentOptions options;

  int run() const;
};

struct LabCommand {
  std::string workload;
  bool recorded = false;
  ExperimentOptions options;

  static std::vector<std::string> workloads();
  int run() const;
};

struct FetchCommand {
  std::string name;
  Via via;
  Destination destination;

  int run() const;
};

struct CompareCommand {
  std::string before;
  std::string after;
  std::optional<std::string> range;
  std::optional<double> fail_if_slower;
  Format format = Format::text;
  std::size_t top = 8;

  int run() const;
};

struct InspectCommand {
  std::vector<std::filesystem::path> binaries;
  std::string kernel;
  std::int32_t block = 0;
  std::vector<std::string> fail_on;
  Format format = Format::text;
  std::size_t top = 50;

  int run() const;
};

struct DoctorCommand {
  Format format = Format::text;
  bool quick = false;
  bool launch_test_kernel = false;

  int run() const;
};

}  // namespace warpwise
