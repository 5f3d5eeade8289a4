#include "collector/profile/measurements.hpp"

#include "collector/launch/mapped_file.hpp"
#include "collector/spool/decode.hpp"

namespace warpwise {
namespace {

struct SpoolReader {
  ProfilerSpools& read;
  std::map<spool::TextId, std::string> texts = {};

  MeasuredInstruction& at(const spool::CodePlace& place) {
    return read.launches[place.launch].code[{place.cubin, texts[place.function]}][place.offset];
  }

  void operator()(const spool::Text& record, std::string_view text) { texts[record.id] = text; }
  void operator()(const spool::Notice&, std::string_view text) { read.notice = text; }
  void operator()(const spool::ProfileStart& record) {
    read.launches[record.launch].fault = "the program died while it was being measured";
  }
  void operator()(const spool::ProfileEnd& record, std::string_view fault) {
    read.launches[record.launch].fault = fault;
    read.launches[record.launch].ended_its_process = record.ends_process;
  }
  void operator()(const spool::Counter& record, std::string_view name) {
    if (record.value >= 0) read.launches[record.launch].counters.emplace(name, record.value);
  }
  void operator()(const spool::Stall& record) {
    at(record.place).stalls[texts[record.reason]] += record.samples;
  }
  void operator()(const spool::Executed& record) { at(record.place).counts += record.counts; }
};

}  // namespace

ProfilerSpools read_profiler_spools(const std::filesystem::path& folder) {
  ProfilerSpools read;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    SpoolReader reader{read};
    spool::decode(MappedFile(entry).bytes(), reader);
  }
  return read;
}

}  // namespace warpwise
