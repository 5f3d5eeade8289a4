// Each command is a struct of its options, filled in by main.cpp, and a run() in a file of its own.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace warpwise {

class Scope;

enum class Format { text, json, csv };

struct Inputs {
  std::vector<std::filesystem::path> files;
  std::optional<std::string> range;

  // Loads one file at a time.
  void for_each_scope(const std::function<void(const Scope&)>& visit) const;
};

struct RecordCommand {
  std::vector<std::string> command;
  std::filesystem::path output;
  bool force = false;
  bool anonymous = false;
  bool quiet = false;

  int run() const;
};

struct AdviseCommand {
  Inputs inputs;
  Format format = Format::text;

  int run() const;
};

struct StatsCommand {
  Inputs inputs;
  Format format = Format::text;
  std::vector<std::string> tables;
  std::size_t top = 15;

  int run() const;
};

struct DoctorCommand {
  Format format = Format::text;
  bool launch_test_kernel = false;

  int run() const;
};

}  // namespace warpwise
