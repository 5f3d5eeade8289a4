#include <fmt/core.h>

#include <csignal>

#include "analysis/report/advice_page.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"
#include "collector/calibrate/calibration.hpp"
#include "collector/store/reader.hpp"

namespace warpwise {
namespace fs = std::filesystem;
namespace {

void print_findings(const fs::path& file) {
  const Trace trace = read_trace(file);
  Advice advice;
  advice.add(Scope(trace));
  Page page = page_for(stderr);
  write_advice(page.line(), advice);
  page.line().line(fmt::format("Recorded in {}; `warpwise stats` shows its tables.", file.string()),
                   Emphasis::faint);
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe must not replace the program's exit status.
  std::fputs(page.text().c_str(), stderr);
}

}  // namespace

int RecordCommand::run() const {
  const std::string name = program_name(command);
  const fs::path& output = destination.output;
  TraceWriter writer = destination.open(name);
  const ExitStatus status = record_run(
      {command},
      {name, destination.anonymous, tell, cached_costs(quiet ? [](std::string_view) {} : tell)},
      writer);
  const fs::path file = writer.publish();
  if (!output.empty() && file != output) {
    tell(fmt::format("{} appeared during the run, so the trace is in {}", output.string(),
                     file.string()));
  }
  if (!quiet) print_findings(file);
  exit_like(status);
}

}  // namespace warpwise
