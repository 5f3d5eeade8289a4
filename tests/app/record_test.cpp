// `warpwise record` must be invisible to the program and to whoever started it.
#include <csignal>

#include "tests/support/catch.hpp"
#include "tests/support/programs.hpp"

namespace warpwise::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE("streams, arguments and the exit status pass through", "[app]") {
  const Finished outcome = Sandbox().run(
      {"sh", "-c",
       R"(echo in | "$0" record -q -- sh -c 'cat; printf "[%s]" "$@"; echo err >&2; exit 7' sh -o '' -- 'a b' --help)",
       built("bin/warpwise")});
  CHECK(outcome.out == "in\n[-o][][--][a b][--help]");
  CHECK(outcome.err == "err\n");
  CHECK(outcome.status.number == 7);
}

TEST_CASE("the divider before the program may be left out", "[app]") {
  CHECK(Sandbox().warpwise({"record", "-q", "echo", "-o", "stats", "--", "x"}).out ==
        "-o stats -- x\n");
}

TEST_CASE("a signal to the recorder reaches the program's handler", "[app]") {
  const std::string signal = GENERATE("TERM", "HUP", "USR1");
  const Recorded run({"sh", "-c",
                      "trap 'echo caught; exit 5' $0; kill -$0 $PPID; while :; do sleep 0.01; done",
                      signal});
  CHECK(run.outcome.out == "caught\n");
  CHECK(run.trace.run().exit_code == 5);
}

TEST_CASE("a daemon that the program leaves is not waited for", "[app]") {
  const Recorded run({"sh", "-c", "setsid sleep 100 >/dev/null 2>&1 & sleep 0.1; echo $!"});
  CHECK(kill(std::stoi(run.outcome.out), SIGKILL) == 0);
}

TEST_CASE("a program that cannot run leaves no file", "[app]") {
  const Sandbox sandbox;
  const Finished outcome = sandbox.warpwise({"record", "--", "./absent"});
  CHECK(outcome.status.number == 127);
  CHECK_THAT(outcome.err, ContainsSubstring("cannot run ./absent"));
  CHECK(fs::is_empty(sandbox / ""));
}

TEST_CASE("earlier traces are kept, and no spool is left", "[app]") {
  const Sandbox sandbox;
  fs::create_directory(sandbox / "tmp");
  for (int i = 0; i < 2; ++i) sandbox.warpwise({"record", "true"}, {{"TMPDIR", sandbox / "tmp"}});
  CHECK(fs::exists(sandbox / "true.warpwise"));
  CHECK(fs::exists(sandbox / "true-2.warpwise"));
  CHECK(fs::is_empty(sandbox / "tmp"));

  const Finished refused = sandbox.warpwise({"record", "-o", "true.warpwise", "--", "echo", "ran"});
  CHECK(refused.out.empty());
  CHECK_THAT(refused.err, ContainsSubstring("--force"));
}

}  // namespace
}  // namespace warpwise::test
