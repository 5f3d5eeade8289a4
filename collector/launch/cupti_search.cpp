#include "collector/launch/cupti_search.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <vector>

#include "collector/spool/format.hpp"

namespace warpwise {
namespace fs = std::filesystem;
namespace {

// Where toolkits, conda, NVIDIA's HPC SDK and pip keep CUPTI, below a prefix.
constexpr std::array library_folders{"lib64",
                                     "lib",
                                     "extras/CUPTI/lib64",
                                     "targets/*/lib",
                                     "../cuda/*/extras/CUPTI/lib64",
                                     "lib/python3*/site-packages/nvidia/*/lib"};

// The folder above the bin/ that holds the program. Links stay unresolved: a virtual environment's
// python is one.
fs::path prefix_of(const std::string& program) {
  if (program.find('/') != std::string::npos)
    return fs::absolute(program).parent_path().parent_path();
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "");
  std::error_code ignored;
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (fs::exists(fs::path(folder) / program, ignored)) return fs::path(folder).parent_path();
  }
  return {};
}

std::vector<fs::path> prefixes(const std::string& program) {
  std::vector<fs::path> found{prefix_of(program), prefix_of("nvcc")};
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"}) {
    if (const char* value = std::getenv(name)) found.emplace_back(value);
  }
  found.insert(found.end(), {"/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda"});
  std::erase(found, fs::path());
  return found;
}

}  // namespace

std::string cupti_candidates(const std::string& program) {
  if (const char* chosen = std::getenv(spool::cupti_variable)) return chosen;
  std::vector<std::string> libraries{"libcupti.so.13",
                                     "libcupti.so.12"};  // For the loader to find.
  for (const fs::path& prefix : prefixes(program)) {
    for (const char* folder : library_folders) {
      glob_t matches{};
      glob((prefix / folder / "libcupti.so.[1-9][0-9]").c_str(), 0, nullptr, &matches);
      for (std::size_t i = matches.gl_pathc; i-- > 0;) {
        std::error_code dangling;
        const std::string path = fs::canonical(matches.gl_pathv[i], dangling);
        if (!dangling && std::ranges::count(libraries, path) == 0) libraries.push_back(path);
      }
      globfree(&matches);
    }
  }
  return fmt::format("{}", fmt::join(libraries, ":"));
}

}  // namespace warpwise
