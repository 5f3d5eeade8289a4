// How each reading command and the window grow with the length of a trace, in several shapes.
// Usage: scale-bench [LAUNCHES...]
#include <fmt/format.h>

#include <chrono>

#include "tests/bench/long_trace.hpp"
#include "tests/support/window.hpp"

namespace warpwise::test {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 6> commands{
    {{"advise", "advise run.warpwise"},
     {"--range", "advise run.warpwise --range=outer"},
     {"stats", "stats run.warpwise"},
     {"compare", "compare run.warpwise run.warpwise"},
     {"report", "report run.warpwise -o run.html"},
     {"export", "export run.warpwise -o run.json"}}};

void time_command(const Sandbox& sandbox, const char* words) {
  const Finished run =
      sandbox.run(Command{"time", "-f", "%e s %M", "-o", "time", built("bin/warpwise")} + words);
  if (!run.status.succeeded()) throw std::runtime_error(run.err);
  const std::string said = read_file(sandbox / "time");
  fmt::print("{:>8.2f}{:>6}", std::stod(said), std::stol(said.substr(said.rfind(' '))) / 1000);
  std::fflush(stdout);
}

void measure(const TraceShape& shape, std::int64_t launches) {
  const Sandbox sandbox;
  save(long_trace(shape, launches), sandbox / "run.warpwise");
  fmt::print("{:<13}{:>9}", shape.name, launches);
  for (const auto& [name, words] : commands) time_command(sandbox, words);
  Window window;
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  window->document().open((sandbox / "run.warpwise").c_str());
  wait_until([&] { return window->document().recording() != nullptr; }, 600);
  fmt::print("{:>10.2f}", seconds());
  wait_until([&] { return !window->document().is_analysing(); }, 600);
  fmt::print("{:>10.2f}\n", seconds());
}

}  // namespace
}  // namespace warpwise::test

int main(int argc, char** argv) try {
  using namespace warpwise::test;
  const Command sizes = argc > 1 ? Command(argv + 1, argv + argc) : Command{"1e4", "1e6", "1e7"};
  fmt::print("{:<22}", "seconds and MB");
  for (const auto& [name, words] : commands) fmt::print("{:>14}", name);
  fmt::print("{:>10}{:>10}\n", "timeline", "findings");
  for (const TraceShape& shape : trace_shapes) {
    for (const std::string& size : sizes)
      measure(shape, static_cast<std::int64_t>(std::stod(size)));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
