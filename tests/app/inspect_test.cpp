#include <cuda_occupancy.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <regex>
#include <sstream>

#include "analysis/model/architectures.hpp"
#include "analysis/model/occupancy.hpp"
#include "collector/binary/cubin.hpp"
#include "collector/binary/device_code.hpp"
#include "collector/binary/listing.hpp"
#include "collector/launch/toolkit_search.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/random.hpp"

namespace warpwise::test {
namespace {

using nlohmann::json;

constexpr const char* no_tools = "cuobjdump and nvdisasm are not installed";

bool has_tools() {
  return !toolkit_program("cuobjdump").empty() && !toolkit_program("nvdisasm").empty();
}

std::map<std::string, json> kernels_for(const std::string& architecture, const json& report) {
  std::map<std::string, json> kernels;
  for (const json& kernel : report["kernels"]) {
    if (kernel["architecture"] == architecture) kernels[kernel["name"]] = kernel;
  }
  return kernels;
}

TEST_CASE("inspect tells arrays, spills, the heap and calls apart, with their lines", "[inspect]") {
  SKIP_UNLESS(has_tools(), no_tools);
  const json report = json_from({"inspect", built("tests/local-memory")});
  const std::string architecture = GENERATE("sm_75", "sm_90");
  auto kernels = kernels_for(architecture, report);
  INFO(report.dump(1));
  REQUIRE(kernels.size() == 7);
  CHECK(kernels["plain"]["local_use"].get<std::string>().empty());
  CHECK(kernels["plain"]["occupancy"] == 1);
  CHECK(kernels["with_array"]["local_use"] == "arrays");
  CHECK(kernels["with_array"]["stack_bytes"] == 256);
  CHECK(kernels["with_array"]["local_loads"] == 1);
  CHECK(kernels["with_array"]["line"] ==
        fmt::format("local_memory.cu:{}", line_of("local_memory.cu", "array")));
  CHECK(kernels["with_spills"]["local_use"] == "spills");
  CHECK(kernels["with_spills"]["line"] ==
        fmt::format("local_memory.cu:{}", line_of("local_memory.cu", "spills")));
  CHECK(kernels["with_spills"]["block"] == 1024);
  CHECK(kernels["with_heap"]["local_use"] == "heap");
  CHECK(kernels["with_printf"]["local_use"] == "calls");
  CHECK(kernels["with_sine"]["local_use"] == "calls");
  CHECK(kernels["with_shared<10000>"]["shared_bytes"] == 40000);
  CHECK(kernels["with_shared<10000>"]["limited_by"] == "shared memory");
}

TEST_CASE("an instruction from the toolkit's headers has the line that called it", "[inspect]") {
  SKIP_UNLESS(has_tools(), no_tools);
  const Sandbox sandbox;
  const std::string program = GENERATE("known-memory", "fresh-kernels");
  sandbox.run({toolkit_program("cuobjdump"), "-xelf", "all", built("tests/" + program)});
  std::set<std::string> files;
  for (const auto& cubin : std::filesystem::directory_iterator(sandbox / "")) {
    std::istringstream listing(
        sandbox.run({toolkit_program("nvdisasm"), "-c", "-gi", cubin.path()}).out);
    read_listing(listing, [&](const ListedInstruction& listed) {
      if (!listed.lines.empty() && (listed.text.contains("RED") || listed.text.contains("ATOM")))
        files.insert(std::filesystem::path(listed.lines.front().file).extension());
    });
  }
  CHECK(files == std::set<std::string>{".cu"});
}

TEST_CASE("registers and stacks are those that cuobjdump prints", "[inspect]") {
  SKIP_UNLESS(has_tools(), no_tools);
  const std::string binary =
      built(GENERATE("tests/local-memory", "libexec/warpwise/flux", "libexec/warpwise/tracker"));
  std::multiset<std::string> ours;
  for (const CompiledKernel& kernel : read_device_code(binary))
    ours.insert(fmt::format("Function {}:\n  REG:{} STACK:{} ", kernel.symbol, kernel.registers,
                            kernel.stack_bytes));
  const std::string printed =
      Sandbox().run({toolkit_program("cuobjdump"), "-res-usage", binary}).out;
  const std::regex entry(R"(Function \S+:\n  REG:\d+ STACK:\d+ )");
  const std::multiset<std::string> theirs(
      std::sregex_token_iterator(printed.begin(), printed.end(), entry), {});
  CHECK(ours.size() > 1);
  CHECK(ours == theirs);
}

TEST_CASE("inspect gates by use and by limit", "[inspect]") {
  SKIP_UNLESS(has_tools(), no_tools);
  const auto [kernel, condition, status] = GENERATE(table<std::string, std::string, int>({
      {"", "spills", 3},
      {"with_array", "spills,heap", 0},
      {"with_array", "private-arrays", 3},
      {"with_printf", "private-arrays", 0},
      {"with_printf", "stack", 3},
      {"with_array", "stack>256", 0},
      {"with_spills", "registers > 63", 3},
      {"with_shared", "occupancy<70%", 3},
      {"plain", "occupancy<100", 0},
      {"plain", "registers", 1},
      {"no_such_kernel", "stack", 1},
  }));
  const Finished finished = Sandbox().warpwise(
      {"inspect", built("tests/local-memory.cubin"), "--kernel", kernel, "--fail-on", condition});
  INFO(kernel << ' ' << condition << '\n' << finished.err);
  CHECK(finished.status.number == status);
}

TEST_CASE("inspect names the cause where there is nothing to read", "[inspect]") {
  SKIP_UNLESS(has_tools(), no_tools);
  const auto [file, cause] = GENERATE(table<std::string, std::string>({
      {built("tests/local-memory-ptx"), "only PTX"},
      {built("tests/timed-client"), "no CUDA machine code"},
      {source("README.md"), "no CUDA machine code"},
      {"absent", "no such file"},
  }));
  const Finished finished = Sandbox().warpwise({"inspect", file});
  CHECK(finished.status.number == 1);
  CHECK_THAT(finished.err, ContainsSubstring(cause));
}

TEST_CASE("a damaged cubin gives what could be read", "[inspect]") {
  const std::string whole = read_file(built("tests/local-memory.cubin"));
  REQUIRE(kernels_in(whole).size() == 7);
  CHECK(cubin_size(whole + whole) == whole.size());
  Random random(7);
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes = whole.substr(0, trial % 3 == 0 ? random.below(whole.size()) : whole.size());
    for (int flip = 0; flip < 200 && !bytes.empty(); ++flip)
      bytes[random.below(flip < 2 ? std::min<std::size_t>(64, bytes.size()) : bytes.size())] =
          static_cast<char>(random.below(256));
    CHECK(kernels_in(bytes).size() <= bytes.size());
    CHECK(cubin_size(bytes) <= std::max<std::size_t>(bytes.size(), 64));
  }
}

TEST_CASE("occupancy is that of NVIDIA's calculator", "[inspect]") {
  Random random(7);
  for (int trial = 0; trial < 3000; ++trial) {
    const int architecture = std::array{70, 75, 80, 86, 89, 90}.at(random.below(6U));
    const DeviceLimits limits = limits_of_architecture(architecture);
    const int threads = 1 + static_cast<int>(random.below(1024));
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.numRegs = 1 + static_cast<int>(random.below(trial % 2 == 0 ? 64 : 255));
    kernel.sharedSizeBytes = trial % 3 == 0 ? 0 : random.below(48U << 10);
    cudaOccDeviceProp device;
    device.computeMajor = limits.compute_major;
    device.computeMinor = limits.compute_minor;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = limits.threads_per_sm;
    device.regsPerBlock = device.regsPerMultiprocessor = limits.registers_per_sm;
    device.warpSize = 32;
    device.numSms = 1;
    device.sharedMemPerBlock = device.sharedMemPerBlockOptin = 48 << 10;
    device.sharedMemPerMultiprocessor = static_cast<std::size_t>(limits.shared_bytes_per_sm);
    device.reservedSharedMemPerBlock = architecture >= 80 ? 1024 : 0;
    const cudaOccDeviceState state;
    cudaOccResult theirs{};
    REQUIRE(cudaOccMaxActiveBlocksPerMultiprocessor(&theirs, &device, &kernel, &state, threads,
                                                    0) == CUDA_OCC_SUCCESS);
    INFO("sm_" << architecture << ": " << threads << " threads, " << kernel.numRegs
               << " registers, " << kernel.sharedSizeBytes << " bytes");
    CHECK(occupancy_of({double(threads), kernel.numRegs, double(kernel.sharedSizeBytes)}, limits)
              .blocks == theirs.activeBlocksPerMultiprocessor);
  }
}

}  // namespace
}  // namespace warpwise::test
