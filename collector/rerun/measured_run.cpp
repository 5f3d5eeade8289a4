#include "collector/rerun/measured_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "collector/launch/installation.hpp"
#include "collector/launch/mapped_file.hpp"
#include "collector/launch/temporary_folder.hpp"
#include "collector/spool/decode.hpp"

namespace warpwise {
namespace fs = std::filesystem;
namespace {

// The loader splits its list at spaces and colons, and knows no quoting.
std::string preloadable_layer() {
  std::string path = layer_library();
  if (path.find_first_of(" :") == path.npos) return path;
  static const Descriptor kept_open(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  return fmt::format("/proc/{}/fd/{}", getpid(), kept_open.get());
}

// Last, so that a preload of the user's own still finds the driver next.
void preload_layer(Launch& launch) {
  const char* inherited = std::getenv("LD_PRELOAD");
  std::string& preload =
      launch.environment.try_emplace("LD_PRELOAD", inherited ? inherited : "").first->second;
  preload += (preload.empty() ? "" : ":") + preloadable_layer();
}

struct SpoolReader {
  MeasuredRun& run;
  std::vector<spool::Window>& windows;
  std::map<spool::TextId, std::string_view> texts = {};

  void operator()(const spool::Text& record, std::string_view text) { texts[record.id] = text; }
  void operator()(const spool::Window& window) { windows.push_back(window); }
  void operator()(const spool::UsedGpu&, std::string_view uuid) { run.gpus.emplace(uuid); }
  void operator()(const spool::Digest& digest) { run.digest += digest; }
  void operator()(const spool::FailedCall& record, std::string_view error) {
    run.failed_calls.push_back({std::string(texts[record.name]), std::string(error)});
  }
};

Nanos covered_time(std::vector<spool::Window> windows, bool with_gaps) {
  std::ranges::sort(windows, {}, &spool::Window::start);
  Nanos covered = 0;
  spool::Time reached = windows.front().start;
  for (const auto [start, end] : windows) {
    covered += std::max<Nanos>(0, end - (with_gaps ? reached : std::max(start, reached)));
    reached = std::max(reached, end);
  }
  return std::max<Nanos>(covered, 1);
}

MeasuredRun run_under_layer(Launch launch) {
  const TemporaryFolder spools;
  preload_layer(launch);
  launch.environment[spool::folder_variable] = spools.path();

  MeasuredRun run;
  const spool::Time start = spool::now();
  ChildProcess child(launch);
  run.status = child.wait_for_group();
  run.whole = spool::now() - start;

  std::vector<spool::Window> windows;
  for (const fs::directory_entry& entry : fs::directory_iterator(spools.path())) {
    SpoolReader reader{run, windows};
    spool::decode(MappedFile(entry).bytes(), reader);
  }
  if (!windows.empty())
    run.span =
        covered_time(std::move(windows), !launch.environment.contains(spool::range_variable));
  return run;
}

}  // namespace

MeasuredRun time_run(Launch launch, const std::string& range) {
  if (!range.empty()) {
    launch.environment[spool::range_variable] = range;
    launch.environment["NVTX_INJECTION64_PATH"] = layer_library();
  }
  return run_under_layer(std::move(launch));
}

MeasuredRun digest_run(Launch launch) {
  launch.environment[spool::digest_variable] = "1";
  return run_under_layer(std::move(launch));
}

}  // namespace warpwise
