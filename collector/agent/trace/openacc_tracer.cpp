#include "collector/agent/trace/openacc_tracer.hpp"

#include <array>

#include "collector/agent/spool_writer.hpp"
#include "collector/agent/trace/call_origin.hpp"
#include "collector/agent/trace/capture_window.hpp"

namespace warpwise::agent {
namespace {

struct Region {
  int start_event;  // The event of its end is the next.
  std::string_view name;
};

constexpr std::array<Region, 5> regions{
    {{10, "enter data"}, {12, "exit data"}, {14, "update"}, {16, "compute"}, {24, "wait"}}};

constexpr std::string_view domain = "OpenACC";

template <std::size_t index>
void on_start(const AccProfileInfo* info, void*, void*) {
  shielded([&] {
    if (!is_recording()) return;
    // NVIDIA's runtime names the directive's line. GCC's does not, and the stack has to.
    const spool::Origin origin =
        info->source_file != nullptr && info->line > 0
            ? spool::Origin{0,
                            intern(std::array{spool::SourceLine{
                                intern(info->source_file),
                                intern(info->function ? info->function : ""), info->line}}),
                            false}
            : capture_origin();
    ThreadLog& log = thread_log();
    log.add(
        spool::RangeStart{spool::now(), 0, log.tid(), intern(domain), 0, origin, RangeKind::nested},
        regions[index].name);
  });
}

void on_end(const AccProfileInfo*, void*, void*) {
  shielded([] {
    if (!is_recording()) return;
    ThreadLog& log = thread_log();
    log.add(spool::RangeEnd{spool::now(), 0, log.tid(), intern(domain)});
  });
}

}  // namespace

void trace_openacc(AccRegister register_callback) {
  [&]<std::size_t... index>(std::index_sequence<index...>) {
    (register_callback(regions[index].start_event, on_start<index>, 0), ...);
  }
  (std::make_index_sequence<regions.size()>());
  for (const Region& region : regions) register_callback(region.start_event + 1, on_end, 0);
}

}  // namespace warpwise::agent
