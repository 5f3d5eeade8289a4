#include <fstream>

#include "collector/rerun/scratch_folder.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/random.hpp"

namespace warpwise::test {
namespace {
namespace fs = std::filesystem;

std::map<fs::path, std::string> listing(const fs::path& root) {
  std::map<fs::path, std::string> found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    found[entry.path().lexically_relative(root)] =
        entry.is_regular_file() ? read_file(entry) : "folder";
  }
  return found;
}

// Whatever cannot be done to what happens to be there is left undone.
void disturb(const fs::path& root, Random& random) {
  for (int step = 0; step < 12; ++step) {
    fs::path path = root;
    for (int depth = random.below(3); depth >= 0; --depth)
      path /= std::string(1, "abc"[random.below(3)]);
    std::error_code ignored;
    switch (random.below(4)) {
      case 0: fs::remove_all(path, ignored); break;
      case 1: fs::create_directories(path, ignored); break;
      default: std::ofstream(path, std::ios::app) << random.below(10);
    }
  }
}

TEST_CASE("a restore undoes whatever a run did, to the original or to a build", "[scratch]") {
  Random random(5);
  for (int round = 0; round < 30; ++round) {
    const TemporaryFolder original;
    disturb(original.path(), random);
    const auto untouched = listing(original.path());
    ScratchFolder scratch(original.path(), {});
    scratch.restore(scratch.original_contents());
    disturb(scratch.path(), random);
    const auto built = listing(scratch.path());
    const ScratchFolder::Contents build = scratch.snapshot();
    for (int run = 0; run < 6; ++run) {
      disturb(scratch.path(), random);
      const bool wants_build = random.below(2) == 0;
      scratch.restore(wants_build ? build : scratch.original_contents());
      REQUIRE(listing(scratch.path()) == (wants_build ? built : untouched));
    }
    CHECK(listing(original.path()) == untouched);
  }
}

TEST_CASE("no link in the copy leads to the user's data", "[scratch]") {
  const Sandbox home;
  fs::create_directories(home / "work/sub");
  fs::create_directories(home / "results");
  write_file(home / "work/file", "kept");
  write_file(home / "results/file", "kept");
  fs::create_symlink(home / "work/file", home / "work/sub/absolute");
  fs::create_symlink("../results", home / "work/results");
  fs::create_symlink(home / "results/later", home / "work/dangling");
  fs::create_symlink("loop", home / "work/loop");
  fs::create_symlink("..", home / "work/up");
  ScratchFolder scratch(fs::canonical(home / "work"), {});
  scratch.restore(scratch.original_contents());
  for (const char* name : {"sub/absolute", "results/file", "dangling"})
    write_file(scratch.path() / name, "new");
  CHECK(read_file(scratch.path() / "file") == "new");
  CHECK(read_file(home / "work/file") == "kept");
  CHECK(listing(home / "results") == std::map<fs::path, std::string>{{"file", "kept"}});
}

}  // namespace
}  // namespace warpwise::test
