#pragma once

#include <filesystem>
#include <thread>

#include "collector/launch/temporary_folder.hpp"

namespace warpwise {

// Gives every run the same standard input. A pipe is read only as far as runs read it, since many
// are never written to or closed. A terminal counts as empty.
class RepeatableInput {
 public:
  RepeatableInput();

  // What the next run should open. It must do so before this is called again.
  std::filesystem::path for_next_run();

 private:
  void feed(const std::stop_token& stop, int pipe);

  TemporaryFolder folder_;
  std::filesystem::path saved_ = folder_.path() / "saved";
  bool has_ended_;
  std::jthread feeder_;
};

}  // namespace warpwise
