// What the agent writes and the recorder reads: one append-only file for each process.
// Both sides come from one build and run on one machine, so records are plain structs.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <tuple>
#include <type_traits>

#include "collector/binary/cubin.hpp"
#include "collector/spool/digest.hpp"
#include "collector/store/binary_fix.hpp"
#include "collector/store/demands.hpp"
#include "collector/store/device_limits.hpp"
#include "collector/store/instruction_counts.hpp"
#include "collector/store/kinds.hpp"

namespace warpwise::spool {

inline constexpr const char* agent_folder_variable = "WARPWISE_SPOOL";
inline constexpr const char* layer_folder_variable = "WARPWISE_LAYER_SPOOL";
inline constexpr const char* range_variable = "WARPWISE_RANGE";  // The one timed, or counted.
inline constexpr const char* digest_variable = "WARPWISE_DIGEST";
inline constexpr const char* census_variable = "WARPWISE_CENSUS";
inline constexpr const char* fixes_variable = "WARPWISE_FIXES";  // As name_of gives them.

// The agent records only while the folder of the spools holds this file.
inline constexpr const char* recording_file = "recording";

// With these, also only from one of the ranges to a later one.
inline constexpr const char* skip_variable = "WARPWISE_SKIP";
inline constexpr const char* count_variable = "WARPWISE_COUNT";

// The layer makes a range of this name from cuProfilerStart to cuProfilerStop.
inline constexpr const char* profiler_range = "cudaProfilerStart";

// Processes end after this many of the ranges, once all have met in this folder.
inline constexpr const char* stop_count_variable = "WARPWISE_STOP_AFTER";
inline constexpr const char* stop_folder_variable = "WARPWISE_STOP";
inline constexpr const char* all_stopped_file = "all";

// A folder with the WantedLaunches in this file. The profiler adds the cubins that hold them.
inline constexpr const char* request_variable = "WARPWISE_PROFILE";
inline constexpr const char* request_file = "launches";

using Time = std::int64_t;

// The one clock of the agent, CUPTI and the recorder.
inline Time now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// Refers to an earlier Text record; 0 is the empty text.
using TextId = std::uint32_t;

// Followed by the record and then its tail, whose meaning each record states.
struct Header {
  std::uint32_t type : 8;
  std::uint32_t size : 24;
};
inline constexpr std::size_t longest_tail = 256 << 10;

struct Text {  // Tail: the text.
  TextId id;
};

struct ProcessStart {  // Tail: the program's name.
  Time time;
  std::int32_t pid;
  std::int32_t parent_pid;
};

struct ProcessEnd {
  Time time;
};

struct Setting {  // Tail: the value.
  TextId name;
};

struct Attached {
  std::int32_t driver_version;
  std::int32_t cupti_version;
};

struct Collecting {
  Time since;
  RecordKind kind;
};

// A window has closed, or the first has yet to open.
struct Paused {
  Time time;
  bool is_for_good;
};

// The agent took this long to get ready for the first call of a window.
struct SlowStart {
  Time time;
};

// Nothing more will come of the latest window.
struct Drained {};

struct Notice {};  // Tail: a sentence for the user.

struct Loss {  // Tail: the cause.
  std::int64_t records;
};

struct ThreadName {  // Tail: the name.
  std::int32_t tid;
  bool from_nvtx;
};

struct Frame {
  std::uint64_t address;  // Inside the call instruction, as the module's file counts addresses.
  TextId module;
};

struct Stack {  // Tail: Frames, innermost first.
  std::int32_t tid;
  std::uint32_t id;  // Counts within the thread.
};

// A line that an interpreter or the OpenACC runtime names itself.
struct SourceLine {
  TextId file;
  TextId function;
  std::int32_t line;
};

struct Origin {
  std::uint32_t stack;
  TextId script;  // Its bytes are SourceLines, innermost first.
  bool inferred;
};

struct Call {
  Time start;
  Time end;
  std::int32_t tid;
  std::uint32_t correlation;
  TextId name;
  TextId error;
  Origin origin;
  bool awaits_kernel;
};

struct Device {  // Tail: the name.
  std::uint32_t ordinal;
  TextId uuid;
  DeviceLimits limits;
};

struct Context {
  std::uint32_t id;
  std::uint32_t device;
  std::uint32_t correlation;
};

struct Stream {
  std::uint32_t context;
  std::uint32_t id;
  std::int32_t priority;
  StreamKind kind;
};

// The program asked for this stream; the driver made the others.
struct RequestedStream {
  std::uint32_t id;
};

// A thread's default stream, for a window that opened too late to see streams requested.
struct OwnStream {
  std::uint32_t id;
};

struct StreamName {  // Tail: the name.
  std::uint32_t id;
};

struct Function {
  TextId symbol;
  std::int32_t registers;
  std::int32_t local_bytes;
};

struct StreamWork {
  Time start;
  Time end;
  std::uint32_t correlation;
  std::uint32_t device;
  std::uint32_t context;
  std::uint32_t stream;
  std::uint32_t graph;
  std::uint32_t graph_node;
};

struct Kernel {
  StreamWork work;
  TextId symbol;
  std::int32_t registers;
  std::int32_t grid_x, grid_y, grid_z;
  std::int32_t block_x, block_y, block_z;
  std::int32_t cluster_blocks;
  std::int32_t static_shared_bytes;
  std::int32_t dynamic_shared_bytes;
  std::int64_t local_reserved_bytes;
};

struct Copy {
  StreamWork work;
  std::int64_t bytes;
  Direction direction;
  MemoryKind source;
  MemoryKind destination;
};

struct Memset {
  StreamWork work;
  std::int64_t bytes;
  MemoryKind memory;
};

struct Migration {
  Time start;
  Time end;
  std::int64_t bytes;
  std::uint32_t device;
  Direction direction;
};

struct Allocation {
  Time time;
  std::int64_t address;
  std::int64_t bytes;
  std::uint32_t correlation;
  std::uint32_t context;
  MemoryKind memory;
  bool release;
};

struct Sync {
  std::uintptr_t event;  // The handle; 0 for none, as is stream.
  std::uint32_t stream;
  std::uint32_t context;
  std::uint32_t correlation;
  SyncKind kind;
};

struct ModuleLoad {
  Time time;
  std::int64_t bytes;
  std::uint32_t correlation;
  std::uint32_t context;
};

struct KernelCode {
  TextId symbol;
  KernelNeeds needs;
};

struct Failure {
  Demands demands;
  std::uint32_t correlation;
  std::uint32_t launch_correlation;  // Of a kernel that may have faulted.
  std::uint32_t context;
  TextId symbol;
  FailureKind kind;
};

// Starts and ends travel apart, so that a range still open at a crash is not lost.
struct RangeStart {  // Tail: the name.
  Time time;
  std::uint64_t id;  // Only for RangeKind::process.
  std::int32_t tid;
  TextId domain;
  std::uint32_t color;
  Origin origin;
  RangeKind kind;
};

struct RangeEnd {
  Time time;
  std::uint64_t id;  // 0 pops the thread's innermost range in the domain.
  std::int32_t tid;
  TextId domain;
};

// The rest comes from the layer.

// Part of what is timed. Windows may overlap.
struct Window {
  Time start;
  Time end;
};

struct FailedCall {  // Tail: the error.
  TextId name;
};

struct UsedGpu {};  // Tail: its UUID.

// The GPU work that has passed through the layer, outside graphs.
struct Census {
  std::int64_t launches;
  std::int64_t transfers;  // Copies and memsets.
};

struct FixEffect {  // Tail: a sentence on why it left calls alone, or nothing.
  std::int64_t changed_calls;
  BinaryFix fix;
};

// The rest is to and from the profiler.

struct WantedLaunch {  // Tail: the kernel's symbol.
  std::uint32_t id;
  std::array<unsigned, 6> shape;  // Grid, then block.
  std::int64_t ordinal;           // Among the process's launches with that symbol and shape.
  Time duration;
  Time time_to_start;  // From its call, as traced.
};

struct ProfileStart {
  std::uint32_t launch;
};

struct ProfileEnd {  // Tail: why it was cut short, or nothing.
  std::uint32_t launch;
  bool ends_process;
};

struct Counter {  // Tail: the name.
  std::uint32_t launch;
  double value;
};

struct CodePlace {
  std::uint32_t launch;
  std::uint32_t cubin;  // Its checksum, which names its file.
  TextId function;
  std::uint32_t offset;
};

struct Stall {
  CodePlace place;
  TextId reason;
  std::uint32_t samples;
};

struct Executed {
  CodePlace place;
  InstructionCounts counts;
};

using Records =
    std::tuple<Text, ProcessStart, ProcessEnd, Setting, Attached, Collecting, Notice, Loss,
               ThreadName, Stack, Call, Device, Context, Stream, RequestedStream, StreamName,
               Function, Kernel, Copy, Memset, Migration, Allocation, Sync, ModuleLoad, KernelCode,
               Failure, RangeStart, RangeEnd, Window, FailedCall, UsedGpu, Digest, Census,
               FixEffect, Paused, SlowStart, Drained, OwnStream, WantedLaunch, ProfileStart,
               ProfileEnd, Counter, Stall, Executed>;

template <class Record, std::uint32_t index = 0>
consteval std::uint32_t type_of() {
  if constexpr (std::is_same_v<Record, std::tuple_element_t<index, Records>>) {
    return index;
  } else {
    return type_of<Record, index + 1>();
  }
}

}  // namespace warpwise::spool
