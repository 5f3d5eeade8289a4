// What only a real GPU can show.
#include <fmt/core.h>

#include "analysis/rules/finding.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/real_runs.hpp"

namespace warpwise::test {
namespace {

constexpr const char* no_gpu = "this machine has no NVIDIA GPU";

bool has_python_package(const std::string& name) {
  return Sandbox()
      .run({"python3", "-c", "import importlib.util as u; exit(not u.find_spec('" + name + "'))"})
      .status.succeeded();
}

TEST_CASE("every feature of the runtime is recorded", "[gpu]") {
  SKIP_UNLESS(has_gpu(), no_gpu);
  const std::string build = GENERATE("static", "shared", "per-thread");
  const Recorded run({built("tests/runtime-tour-" + build)});
  INFO(build << run.outcome.err);
  CHECK(run.outcome.status.succeeded());
  check_runtime_tour(run.file, build == "per-thread" ? "per-thread default" : "legacy default");
}

TEST_CASE("each rule fires on its slow workload and not on the fixed one", "[gpu]") {
  SKIP_UNLESS(has_gpu(), no_gpu);
  for (const Lesson& lesson : lessons) {
    const std::string program = built("libexec/warpwise/" + lesson.workload);
    check_lesson(lesson, Recorded({program, "--variant", lesson.slow}).trace,
                 Recorded({program, "--variant", lesson.fixed}).trace);
  }
}

TEST_CASE("an OpenACC loop is diagnosed at its Fortran lines", "[gpu]") {
  SKIP_UNLESS(has_gpu(), no_gpu);
  SKIP_UNLESS(std::filesystem::exists(built("tests/openacc-loop")), "gfortran cannot offload here");
  check_openacc_loop(Recorded({built("tests/openacc-loop")}).trace);
}

TEST_CASE("PyTorch trains to the same loss while it is recorded", "[gpu]") {
  SKIP_UNLESS(has_gpu() && has_python_package("torch"), "needs a GPU and PyTorch");
  const Command train{"python3", source("tests/programs/train_pytorch.py")};
  const Recorded run(train);
  INFO(run.outcome.err);
  CHECK(run.outcome.status.succeeded());
  CHECK(run.outcome.out == run.sandbox.run(train).out);
  check_pytorch_training(run.trace);
}

TEST_CASE("Python libraries are recorded at the script's line", "[gpu]") {
  SKIP_UNLESS(has_gpu(), no_gpu);
  const std::string library = GENERATE("cupy", "numba", "jax");
  SKIP_UNLESS(has_python_package(library), library + " is not installed");
  const std::string script = "loop_" + library + ".py";
  const Recorded run({"python3", source("tests/programs/" + script)});
  INFO(library << run.outcome.err);
  CHECK(run.outcome.out == "500.0\n");
  CHECK(run.trace.run().complete);
  CHECK(run.trace.all<Loss>().empty());
  CHECK(run.query(fmt::format(
            "SELECT count(*) FROM kernels k JOIN calls c ON c.id = k.call_id WHERE c.line = {}",
            line_of(script, "step"))) == "500");
}

}  // namespace
}  // namespace warpwise::test
