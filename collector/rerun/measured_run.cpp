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
std::string preloadable(const std::string& path) {
  if (path.find_first_of(" :") == path.npos) return path;
  static std::map<std::string, Descriptor> kept_open;
  if (!kept_open.contains(path))
    kept_open.try_emplace(path, open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  return fmt::format("/proc/{}/fd/{}", getpid(), kept_open.at(path).get());
}

// Last, so that a preload of the user's own still finds the driver next.
void preload(const fs::path& library, Launch& launch) {
  const char* inherited = std::getenv("LD_PRELOAD");
  std::string& list =
      launch.environment.try_emplace("LD_PRELOAD", inherited ? inherited : "").first->second;
  list += (list.empty() ? "" : ":") + preloadable(library);
}

struct SpoolReader {
  MeasuredRun& run;
  std::vector<spool::Window>& windows;
  std::map<spool::TextId, std::string_view> texts = {};

  void operator()(const spool::Text& record, std::string_view text) { texts[record.id] = text; }
  void operator()(const spool::Window& window) { windows.push_back(window); }
  void operator()(const spool::UsedGpu&, std::string_view uuid) { run.gpus.emplace(uuid); }
  void operator()(const spool::Digest& digest) { run.digest += digest; }
  void operator()(const spool::Census& census) {
    run.census.launches += census.launches;
    run.census.transfers += census.transfers;
  }
  // A process in which it did something has more to tell than one without GPU work.
  void operator()(const spool::FixEffect& record, std::string_view note) {
    FixEffect& effect = run.effects[record.fix];
    if (record.changed_calls > 0 || (effect.changed_calls == 0 && !note.empty()))
      effect.note = note;
    effect.changed_calls += record.changed_calls;
  }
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

ExitStatus run_plainly(const Launch& launch) {
  return ChildProcess(launch).wait_for_group();
}

MeasuredRun run_under_layer(Launch launch, const FixSet& fixes,
                            const std::function<ExitStatus(const Launch&)>& start_and_wait) {
  const TemporaryFolder spools;
  preload(layer_library(), launch);
  if (fixes.contains(BinaryFix::pinned)) preload(frees_library(), launch);
  if (!fixes.empty()) launch.environment[spool::fixes_variable] = name_of(fixes);
  launch.environment[spool::layer_folder_variable] = spools.path();

  MeasuredRun run;
  const spool::Time start = spool::now();
  run.status = start_and_wait(launch);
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

MeasuredRun time_run(Launch launch, const std::string& range, const FixSet& fixes) {
  if (!range.empty()) {
    launch.environment[spool::range_variable] = range;
    launch.environment["NVTX_INJECTION64_PATH"] = layer_library();
  }
  return run_under_layer(std::move(launch), fixes, run_plainly);
}

MeasuredRun digest_run(Launch launch, const FixSet& fixes) {
  launch.environment[spool::digest_variable] = "1";
  return run_under_layer(std::move(launch), fixes, run_plainly);
}

MeasuredRun census_run(Launch launch, const FixSet& fixes,
                       const std::function<ExitStatus(const Launch&)>& record) {
  launch.environment[spool::census_variable] = "1";
  return run_under_layer(std::move(launch), fixes, record);
}

}  // namespace warpwise
