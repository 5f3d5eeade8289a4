#pragma once

#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace workloads {

/// One rung of a workload's ladder.
template <typename Run>
struct Variant {
  const char* name;
  const char* summary;
  Run* run;
};

/// A workload's options. Each is bound to a variable, whose value is its default.
class CommandLine {
 public:
  explicit CommandLine(const std::string& description);
  ~CommandLine();

  void number(const std::string& name, int& value, int min, int max, const std::string& help);
  void choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);

  /// Returns the rung that `--variant` names, by default the first. Exits after `--help`, and with
  /// status 2 after a mistake.
  template <typename Run, std::size_t count>
  Run* parse(int argc, char** argv, const Variant<Run> (&variants)[count]) {
    for (const auto& variant : variants) add_variant(variant.name, variant.summary);
    return variants[parse(argc, argv)].run;
  }

 private:
  void add_variant(const std::string& name, const std::string& summary);
  std::size_t parse(int argc, char** argv);

  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> variants_;
  std::string footer_ = "Variants:";
};

}  // namespace workloads
