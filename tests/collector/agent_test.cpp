// The agent inside real processes: on the GPU where there is one, and else on the fake driver.
#include <fmt/format.h>

#include <csignal>

#include "tests/support/catch.hpp"
#include "tests/support/programs.hpp"

namespace warpwise::test {
namespace {

Recorded record_client(const std::string& behaviour, int count,
                       const Environment& environment = any_driver()) {
  return Recorded({built("tests/driver-client"), behaviour, std::to_string(count)}, environment);
}

Environment fake_driver_with(const std::string& name, const std::string& value) {
  Environment environment = fake_driver();
  environment[name] = value;
  return environment;
}

void check_whole(const Recorded& run, std::size_t kernels) {
  INFO(run.outcome.err);
  CHECK(run.outcome.status.succeeded());
  CHECK(run.trace.run().complete);
  CHECK(run.trace.all<Loss>().empty());
  CHECK(run.trace.all<Kernel>().size() == kernels);
  CHECK(run.query("SELECT count(DISTINCT c.id) FROM kernels k JOIN calls c ON c.id = k.call_id AND "
                  "c.pid = k.pid "
                  "WHERE c.name = 'cuLaunchKernel'") == std::to_string(kernels));
}

TEST_CASE("every launch of one thread is recorded, in at most 60 bytes", "[agent]") {
  const Recorded run = record_client("launches", 200'000);
  check_whole(run, 200'000);
  CHECK(std::filesystem::file_size(run.file) <= 60 * 200'000);
  CHECK(run.query("SELECT DISTINCT name, block_x, stream_kind FROM kernels") ==
        "nothing|32|legacy default");
  CHECK(run.query("SELECT c.name FROM context x JOIN calls c ON c.id = x.call_id") ==
        "cuDevicePrimaryCtxRetain");
}

TEST_CASE("every launch of 64 threads is recorded under its thread", "[agent]") {
  const Recorded run = record_client("threads", 1000);
  check_whole(run, 64'000);
  CHECK(run.query("SELECT count(*), min(n), max(n) FROM (SELECT count(*) n FROM calls "
                  "WHERE name = 'cuLaunchKernel' GROUP BY tid)") == "64|1000|1000");
}

TEST_CASE("children of every kind land in one file", "[agent]") {
  const Recorded run = record_client("children", 1000);
  check_whole(run, 5000);
  CHECK(run.query("SELECT count(*) FROM kernels GROUP BY pid ORDER BY 1") ==
        "1000\n1000\n1000\n2000");
  CHECK(run.query("SELECT name FROM ranges ORDER BY 1") == "forked after CUDA began\nparent");
  CHECK(run.trace.all<Device>().size() == 1);
}

TEST_CASE("a child that outlives the command is waited for", "[agent]") {
  const Recorded run(
      {"sh", "-c", "(sleep 0.3; exec \"$0\" launches 100) &", built("tests/driver-client")},
      any_driver());
  check_whole(run, 100);
}

TEST_CASE("forking beside a busy thread never hangs", "[agent]") {
  const Recorded run = record_client("fork-storm", 50);
  CHECK(run.outcome.status.succeeded());
  CHECK(run.query("SELECT count(DISTINCT pid) FROM ranges WHERE name = 'child'") == "50");
}

TEST_CASE("each launch gets the site and caller that made it", "[agent]") {
  const Recorded run = record_client("sites", 500);
  const auto line = [](const std::string& site) { return line_of("driver_client.cpp", site); };
  CHECK(run.query("SELECT DISTINCT k.grid_x, s.function, s.line, caller.function, caller.line FROM "
                  "kernels k "
                  "JOIN call c ON c.id = k.call_id JOIN sites s ON s.id = c.site_id "
                  "JOIN sites caller ON caller.id = s.caller_id ORDER BY 1") ==
        fmt::format("1|launch|{0}|sites|{1}\n2|launch|{0}|sites|{2}\n3|launch|{0}|sites|{3}",
                    line("launch"), line("caller 1"), line("caller 2"), line("caller 3")));
  const int sampled = std::stoi(
      run.query("SELECT count(*) FROM calls WHERE name = 'cuLaunchKernel' AND NOT site_inferred"));
  CHECK(sampled >= 3);
  CHECK(sampled <= 12);  // The compiler may peel or duplicate the loop.
}

TEST_CASE("calls from Python get the script's line and its callers", "[agent]") {
  const char* chosen = std::getenv("WARPWISE_TEST_PYTHON");
  const Recorded run({chosen ? chosen : "python3", source("tests/programs/loop_ctypes.py")},
                     any_driver());
  CHECK(run.query("SELECT function, line, count(*) FROM calls WHERE name = 'cuCtxSynchronize' "
                  "GROUP BY 1, 2") == fmt::format("größe|{}|200\ngröße|{}|200",
                                                  line_of("loop_ctypes.py", "first"),
                                                  line_of("loop_ctypes.py", "second")));
  CHECK_THAT(run.query("SELECT source FROM sites"),
             ContainsSubstring("cuda.cuCtxSynchronize()  # site: first"));
  CHECK(run.query(
            "SELECT DISTINCT c.function, c.line FROM site s JOIN sites c ON c.id = s.caller_id") ==
        fmt::format("<module>|{}", line_of("loop_ctypes.py", "caller")));
}

TEST_CASE("failed calls keep their error and are reported", "[agent]") {
  const Recorded run = record_client("failures", 0);
  check_whole(run, 0);
  CHECK(run.query("SELECT name, error FROM calls WHERE error IS NOT NULL") ==
        "cuMemAlloc|CUDA_ERROR_OUT_OF_MEMORY\ncuLaunchKernel|CUDA_ERROR_INVALID_VALUE");
  CHECK_THAT(run.outcome.err,
             ContainsSubstring(
                 fmt::format("driver_client.cpp:{}", line_of("driver_client.cpp", "allocation"))));
}

TEST_CASE("a program that aborts over a failed call keeps it", "[agent]") {
  const Recorded run = record_client("abort", 0);
  CHECK(run.outcome.status.number == SIGABRT);
  CHECK(run.query("SELECT name FROM calls WHERE error IS NOT NULL") ==
        "cuMemAlloc\ncuLaunchKernel");
  CHECK_THAT(run.outcome.err, ContainsSubstring("[launch-failure]"));
}

TEST_CASE("NVTX ranges, marks, domains and names are recorded", "[agent]") {
  const Recorded run = record_client("annotations", 0);
  CHECK(run.query("SELECT name, domain, kind, closed FROM ranges ORDER BY start_ns") ==
        "before CUDA||push/pop|1\ncrossing "
        "é||start/end|1\nregistered|solver|push/pop|1\nmark||mark|1\nleft open||push/pop|0");
  CHECK(
      run.query(
          "SELECT r.name, count(*) FROM ranges r JOIN calls c ON c.start_ns BETWEEN r.start_ns AND "
          "r.start_ns + r.duration_ns WHERE c.name = 'cuLaunchKernel' GROUP BY 1") ==
      "crossing é|3\nregistered|3");
  CHECK(run.query("SELECT max(color) FROM annotation") == std::to_string(0xff00ff00));
  CHECK(run.query("SELECT name FROM threads WHERE tid = pid") == "conductor");
}

TEST_CASE("a sudden end keeps what came a second before it", "[agent]") {
  const auto [behaviour, signalled, number] =
      GENERATE(table<std::string, bool, int>({{"crash", true, SIGSEGV},
                                              {"kill", true, SIGKILL},
                                              {"interrupt", true, SIGINT},
                                              {"_exit", false, 3}}));
  const Recorded run = record_client(behaviour, 20'000);
  CHECK(run.outcome.status.signalled == signalled);
  CHECK(run.outcome.status.number == number);
  CHECK(run.trace.all<Kernel>().size() == 20'000);
  CHECK(run.query("SELECT name, closed FROM ranges") == "doomed|0");
  CHECK_FALSE(run.trace.run().complete);
  CHECK_THAT(run.outcome.err, ContainsSubstring("incomplete"));
}

TEST_CASE("a program that closes its descriptors keeps its files to itself", "[agent]") {
  const Recorded run = record_client("close-descriptors", 100);
  check_whole(run, 100);
  CHECK(run.outcome.out == "0");
}

TEST_CASE("memory in the target stays bounded", "[agent]") {
  const Recorded run = record_client("memory-growth", 1'000'000);
  CHECK(run.trace.all<Kernel>().size() == 1'100'000);
  CHECK(std::stoi(run.outcome.out) < 32 * 1024);  // Keeping the records would take 200 MB.
}

TEST_CASE("kernels that CUPTI loses silently are counted", "[agent]") {
  const Recorded run = record_client("launches", 1000, fake_driver_with("FAKE_LOSE_EVERY", "10"));
  CHECK(run.query("SELECT sum(records) FROM loss") == "100");
  CHECK_THAT(run.outcome.err, ContainsSubstring("100 records were lost"));
}

TEST_CASE("an empty trace and the doctor both give the reason", "[agent]") {
  const auto [name, value, reason] = GENERATE(table<std::string, std::string, std::string>(
      {{"WARPWISE_CUPTI", "/nowhere/libcupti.so", "/nowhere/libcupti.so is missing"},
       {"FAKE_CUPTI", "17", "is too old"},
       {"FAKE_DRIVER", "12040", "needs a driver for CUDA 13"},
       {"FAKE_SUBSCRIBE", "39", "already in use"},
       {"FAKE_SUBSCRIBE", "15", "refused to start"},
       {"FAKE_DEVICES", "0", "sees no GPU"}}));
  const Recorded run = record_client("launches", 10, fake_driver_with(name, value));
  CHECK(run.trace.all<Kernel>().empty());
  CHECK_THAT(run.query("SELECT text FROM notice"), ContainsSubstring(reason));

  const Finished doctor =
      run.sandbox.warpwise({"doctor", "--format", "json"}, fake_driver_with(name, value));
  CHECK(doctor.status.number == 1);
  CHECK_THAT(doctor.out, ContainsSubstring(reason));
}

TEST_CASE("a program without CUDA is told apart from a broken set-up", "[agent]") {
  const Recorded run({"true"}, any_driver());
  CHECK_THAT(run.outcome.err, ContainsSubstring("made no CUDA call"));
  CHECK(run.sandbox.warpwise({"doctor"}, any_driver()).status.succeeded());
}

TEST_CASE("only the listed environment variables are stored", "[agent]") {
  Environment environment = fake_driver_with("ACCESS_TOKEN", "hunter2");
  environment.insert({{"SLURM_PROCID", "0"}, {"OMPI_COMM_WORLD_RANK", "3"}});
  const Recorded run = record_client("launches", 1, environment);
  CHECK(run.query("SELECT rank FROM process") == "3");
  CHECK(!read_file(run.file).contains("hunter2"));
}

TEST_CASE("an anonymous trace holds no folder or host", "[agent]") {
  const Sandbox sandbox;
  sandbox.warpwise(
      {"record", "--anonymous", "--", "python3", source("tests/programs/loop_ctypes.py")},
      any_driver());
  const auto file = sandbox / "loop_ctypes.warpwise";
  CHECK(query(file, "SELECT host, directory, command FROM run") ==
        R"(||["python3","loop_ctypes.py"])");
  CHECK(query(file, "SELECT DISTINCT file FROM sites WHERE line") == "loop_ctypes.py");
  CHECK(query(file, "SELECT count(*) FROM string WHERE text LIKE '%/%'") == "0");
}

TEST_CASE("a disk with no room at all costs the trace but not the program", "[agent]") {
  const Sandbox sandbox;
  const Finished outcome = sandbox.run(
      {"sh", "-c",
       R"(ulimit -f 100; exec "$0" record -o out.warpwise -- sh -c '"$0" launches 100000 && echo done' "$1")",
       built("bin/warpwise"), built("tests/driver-client")},
      fake_driver());
  CHECK(outcome.out == "done\n");
  CHECK(outcome.status.number == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("could not be written"));
  CHECK(std::filesystem::is_empty(sandbox / ""));
}

}  // namespace
}  // namespace warpwise::test
