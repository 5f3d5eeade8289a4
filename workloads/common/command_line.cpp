#include "workloads/common/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace workloads {

CommandLine::CommandLine(const std::string& description)
    : app_(std::make_unique<CLI::App>(description)) {
  app_->option_defaults()->always_capture_default();
}

CommandLine::~CommandLine() = default;

void CommandLine::number(const std::string& name, int& value, int min, int max,
                         const std::string& help) {
  app_->add_option(name, value, help)->check(CLI::Range(min, max).description(""));
}

void CommandLine::choice(const std::string& name, std::string& value,
                         const std::vector<std::string>& choices, const std::string& help) {
  app_->add_option(name, value, help)->check(CLI::IsMember(choices).description(""));
}

void CommandLine::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void CommandLine::add_variant(const std::string& name, const std::string& summary) {
  variants_.push_back(name);
  footer_ += fmt::format("\n  {:<14}{}", name, summary);
}

std::size_t CommandLine::parse(int argc, char** argv) {
  std::string variant = variants_.front();
  choice("--variant", variant, variants_, "One of the variants below");
  app_->footer(footer_);
  try {
    app_->parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app_->exit(error) == 0 ? 0 : 2);
  }
  return static_cast<std::size_t>(std::ranges::find(variants_, variant) - variants_.begin());
}

}  // namespace workloads
