// What must hold of real runs, whether they were just recorded or come from the repository.
#pragma once

#include <array>
#include <filesystem>
#include <string>

#include "collector/store/trace.hpp"

namespace warpwise::test {

struct Lesson {
  std::string rule;
  std::string workload;
  std::string slow;
  std::string fixed;
};

inline const std::array<Lesson, 3> lessons{{{"launch-overhead", "small-kernels", "sync", "graph"},
                                            {"default-stream", "dispatcher", "legacy", "streams"},
                                            {"private-arrays", "flux", "private", "fused"}}};

void check_lesson(const Lesson& lesson, const Trace& slow, const Trace& fixed);
void check_runtime_tour(const std::filesystem::path& file, const std::string& default_stream);
void check_openacc_loop(const Trace& trace);
void check_pytorch_training(const Trace& trace);
void check_doomed_launches(const std::filesystem::path& experiment);

}  // namespace warpwise::test
