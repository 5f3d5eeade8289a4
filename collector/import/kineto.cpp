#include "collector/import/kineto.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "collector/binary/api_names.hpp"
#include "collector/import/imported_run.hpp"
#include "collector/import/json_records.hpp"

namespace warpwise {
namespace {

// clang-format off
constexpr auto keys = std::to_array<std::string_view>({
    "ph", "cat", "name", "pid", "tid", "ts", "dur",
    ".name", ".device", ".context", ".stream", ".correlation", ".bytes", ".grid", ".block",
    ".registers per thread", ".shared memory", ".graph node id",
    ".wait_on_stream", ".wait_on_cuda_event_id", ".wait_on_cuda_event_record_corr_id",
    "id", "totalGlobalMem", "computeMajor", "computeMinor", "numSms", "warpSize",
    "maxThreadsPerBlock", "maxThreadsPerMultiprocessor", "regsPerMultiprocessor",
    "sharedMemPerBlock", "sharedMemPerBlockOptin", "sharedMemPerMultiprocessor",
    "rank", "baseTimeNanoseconds", "cuda_driver_version", "cupti_version"});
// clang-format on

// A misspelt key does not compile.
struct Key {
  consteval Key(const char* name) : index(0) {
    while (keys.at(index) != name) ++index;
  }
  std::size_t index;
};

template <class Integer>
Integer integer_in(std::string_view text, Integer otherwise = 0) {
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

// Exact for the usual three decimals. An impossible time comes out negative.
Nanos nanoseconds_in(std::string_view microseconds) {
  constexpr Nanos impossible = std::numeric_limits<Nanos>::min();
  const char* const end = microseconds.data() + microseconds.size();
  Nanos time = 0;
  const auto [point, error] = std::from_chars(microseconds.data(), end, time);
  const std::string_view decimals(point, end);
  if (error != std::errc() || __builtin_mul_overflow(time, 1000, &time) ||
      time > -(impossible + 1000))
    return impossible;
  if (decimals.size() > 4 || decimals.find_first_of("eE") != decimals.npos ||
      microseconds.starts_with('-')) {
    long double exact = 0;
    std::from_chars(microseconds.data(), end, exact);
    return std::abs(exact) < 9e15L ? std::llround(exact * 1000) : impossible;
  }
  for (std::size_t place = 1, worth = 100; place < decimals.size(); ++place, worth /= 10) {
    time += (decimals[place] - '0') * static_cast<Nanos>(worth);
  }
  return time;
}

// "Memcpy HtoD (Pageable -> Device)" is all that is said of a copy.
Direction direction_in(std::string_view name) {
  const std::size_t to = name.find("to");
  if (to == name.npos || to == 0 || to + 2 >= name.size()) return Direction::unknown;
  const bool from_host = name[to - 1] == 'H';
  const bool to_host = name[to + 2] == 'H';
  if (name[to - 1] == 'P') return Direction::peer;
  return from_host ? (to_host ? Direction::on_host : Direction::to_device)
                   : (to_host ? Direction::to_host : Direction::on_device);
}

MemoryKind memory_after(std::string_view name, std::string_view marker) {
  const std::size_t at = name.find(marker);
  name.remove_prefix(at == name.npos ? name.size() : at + marker.size());
  const std::pair<std::string_view, MemoryKind> kinds[] = {{"Pageable", MemoryKind::pageable},
                                                           {"Pinned", MemoryKind::pinned},
                                                           {"Device", MemoryKind::device},
                                                           {"Array", MemoryKind::array},
                                                           {"Managed", MemoryKind::managed}};
  for (const auto& [word, kind] : kinds) {
    if (name.starts_with(word)) return kind;
  }
  return MemoryKind::unknown;
}

// Kineto cuts the folder of installed packages off their paths, and that of Python's own modules.
bool is_library_script(std::string_view file) {
  return file.starts_with("torch/") || file.starts_with('<') ||
         file.find("site-packages/") != file.npos || file == "threading.py" ||
         file == "contextlib.py" || file == "runpy.py" || file == "functools.py";
}

class KinetoReader {
 public:
  explicit KinetoReader(const std::string& name) : run_(name, "Kineto") {}

  void take(std::string_view list, const JsonRecord& record) {
    record_ = &record;
    if (list == "traceEvents") {
      ++events_;
      if (text("ph") == "X") add_event(text("cat"));
      if (text("ph") == "M" && text("name") == "thread_name")
        thread_names_[{std::string(text("pid")), tid()}] = text(".name");
    } else if (list == "deviceProperties") {
      add_device();
    } else if (list.empty()) {
      describe_process();
    }
  }

  Trace finish(bool is_whole) {
    if (events_ == 0) {
      throw std::runtime_error(
          is_whole
              ? "is JSON with no trace events; export it with torch.profiler's export_chrome_trace"
              : "is cut off before its first event; copy it again");
    }
    if (!is_whole) {
      run_.trace.run().complete = false;
      run_.add_notice(
          "The file is cut off. This is the part before the cut, and Kineto does not write events "
          "in order of time.");
    }
    for (Thread& thread : run_.trace.all<Thread>())
      thread.name = thread_names_[{host_pid_, thread.tid}];
    for (const auto& [number, device] : devices_) {
      if (used_devices_.contains(number)) run_.trace[run_.device(number)] = device;
    }
    Trace trace = run_.finish();
    for (Process& process : trace.all<Process>()) process.pid = integer_in<std::int64_t>(host_pid_);
    return trace;
  }

 private:
  // A file holds one process, and the "pid" of GPU events is their device.
  static constexpr std::int64_t the_process = 0;

  std::string_view text(Key key) const { return (*record_)[key.index]; }
  std::int64_t integer(Key key, std::int64_t otherwise = 0) const {
    return integer_in(text(key), otherwise);
  }
  std::int32_t small(Key key) const { return integer_in<std::int32_t>(text(key)); }
  When when() const {
    return {nanoseconds_in(text("ts")), text("dur").empty() ? 0 : nanoseconds_in(text("dur"))};
  }
  std::int64_t tid() const {
    return integer("tid", static_cast<std::uint32_t>(std::hash<std::string_view>()(text("tid"))));
  }

  Id<Thread> thread() {
    if (host_pid_.empty() || host_pid_ == "0") host_pid_ = text("pid");
    return run_.thread(the_process, tid());
  }

  WorkOrigin origin() {
    const std::int64_t device = integer(".device", integer("pid"));
    used_devices_.insert(device);
    return {the_process,
            device,
            integer(".context"),
            integer(".stream", integer("tid")),
            integer(".correlation"),
            integer(".graph node id")};
  }

  void add_event(std::string_view category) {
    const std::string_view name = text("name");
    if (category == "cpu_op" || category == "Operator" || category == "user_annotation") {
      Range range;
      range.thread = thread();
      if (category != "user_annotation") range.domain = operator_domain_;
      run_.add_range(when(), range, name);
    } else if (category == "cuda_runtime" || category == "cuda_driver" || category == "Runtime") {
      run_.add_call(when(), thread(), run_.strings.intern(name_as_written(name)),
                    integer(".correlation"));
    } else if (category == "kernel" || category == "Kernel") {
      add_kernel();
    } else if (category == "gpu_memcpy" || category == "Memcpy") {
      run_.add_copy(when(), origin(),
                    {{},
                     integer(".bytes"),
                     direction_in(name),
                     memory_after(name, "("),
                     memory_after(name, "-> ")});
    } else if (category == "gpu_memset" || category == "Memset") {
      run_.add_memset(when(), origin(), integer(".bytes"), memory_after(name, "("));
    } else if (category == "cuda_sync") {
      add_sync();
    } else if (category == "python_function") {
      add_python_frame(name);
    }
  }

  std::array<std::int32_t, 3> dimensions(Key key) const {
    std::array<std::int32_t, 3> sizes{};
    std::string_view rest = text(key);
    for (std::int32_t& size : sizes) {
      size = integer_in<std::int32_t>(rest);
      rest.remove_prefix(std::min(rest.find(','), rest.size() - 1) + 1);
    }
    return sizes;
  }

  // Static and dynamic shared memory come as one sum.
  void add_kernel() {
    const auto [grid_x, grid_y, grid_z] = dimensions(".grid");
    const auto [block_x, block_y, block_z] = dimensions(".block");
    run_.add_kernel(when(), origin(),
                    {run_.function(text("name"), small(".registers per thread"), 0), grid_x, grid_y,
                     grid_z, block_x, block_y, block_z, 0, small(".shared memory"), 0});
  }

  // A wait also names the call that recorded its event.
  void add_sync() {
    WorkOrigin waiting = origin();
    if (waiting.stream == std::numeric_limits<std::uint32_t>::max()) waiting.stream = -1;
    const std::int64_t event = integer(".wait_on_cuda_event_id", -1);
    run_.describe_sync(waiting, event);
    WorkOrigin recording = waiting;
    recording.stream = integer(".wait_on_stream", -1);
    recording.correlation = integer(".wait_on_cuda_event_record_corr_id");
    if (recording.correlation > 0) run_.describe_sync(recording, event);
  }

  // "train.py(20): step", where the line is that of the function's definition.
  void add_python_frame(std::string_view name) {
    const std::size_t close = name.find("): ");
    const std::size_t open = name.rfind('(', close);
    if (close == name.npos || open == name.npos || is_library_script(name.substr(0, open))) return;
    const Site site{{},
                    run_.strings.intern(name.substr(close + 3)),
                    run_.strings.intern(name.substr(0, open)),
                    integer_in<std::int32_t>(name.substr(open + 1)),
                    {},
                    {},
                    {}};
    run_.add_frame(when(), thread(), run_.site(site));
  }

  void add_device() {
    Device& device = devices_[integer("id")];
    device.run = Trace::run_id;
    device.name = text("name");
    device.memory_bytes = integer("totalGlobalMem");
    device.compute_major = small("computeMajor");
    device.compute_minor = small("computeMinor");
    device.sm_count = small("numSms");
    device.warp_size = small("warpSize");
    device.threads_per_block = small("maxThreadsPerBlock");
    device.threads_per_sm = small("maxThreadsPerMultiprocessor");
    device.registers_per_sm = small("regsPerMultiprocessor");
    device.shared_bytes_per_block = small("sharedMemPerBlock");
    device.shared_bytes_per_block_opt_in = small("sharedMemPerBlockOptin");
    device.shared_bytes_per_sm = small("sharedMemPerMultiprocessor");
  }

  void describe_process() {
    run_.trace.run().origin_unix_ns = integer("baseTimeNanoseconds");
    Process& process = run_.trace[run_.process(the_process)];
    if (!text("rank").empty()) process.rank = small("rank");
    process.driver_version = small("cuda_driver_version");
    process.cupti_version = small("cupti_version");
  }

  ImportedRun run_;
  Id<String> operator_domain_ = run_.strings.intern("PyTorch");
  const JsonRecord* record_ = nullptr;
  std::int64_t events_ = 0;
  std::string host_pid_;
  std::map<std::pair<std::string, std::int64_t>, std::string> thread_names_;
  std::map<std::int64_t, Device> devices_;
  std::set<std::int64_t> used_devices_;
};

}  // namespace

Trace import_kineto(const std::filesystem::path& path, const std::string& name) {
  KinetoReader reader(name);
  return reader.finish(read_json_records(
      path,
      {keys, [&](std::string_view list, const JsonRecord& record) { reader.take(list, record); }}));
}

}  // namespace warpwise
