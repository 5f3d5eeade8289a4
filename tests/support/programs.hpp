// Runs programs as a user would, and looks at what they left.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "collector/launch/child_process.hpp"
#include "collector/launch/temporary_folder.hpp"
#include "collector/store/trace.hpp"

namespace warpwise::test {

using Command = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

std::filesystem::path built(const std::string& relative);
std::filesystem::path source(const std::string& relative);
std::filesystem::path recording(const std::string& name);

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::string& text);

// The line of a file in tests/programs that ends with "site: NAME".
int line_of(const std::string& program, const std::string& site);

bool has_gpu();
bool has_agent();
Environment fake_driver();

struct Outcome {
  ExitStatus status;
  std::string out;
  std::string err;
};

// A folder of its own to work in.
class Sandbox {
 public:
  std::filesystem::path operator/(const std::string& name) const { return folder_.path() / name; }

  Outcome run(const Command& command, const Environment& environment = {}) const;
  Outcome warpwise(Command arguments, const Environment& environment = {}) const;

 private:
  TemporaryFolder folder_;
};

// `warpwise record` on a command, and the trace that it made.
struct Recorded {
  explicit Recorded(const Command& command, const Environment& environment = {});

  // Rows joined by newlines, and columns by '|', read through the views as any client would.
  std::string query(const std::string& sql) const;

  Sandbox sandbox;
  std::filesystem::path file = sandbox / "run.warpwise";
  Outcome outcome;
  Trace trace;
};

std::string query(const std::filesystem::path& file, const std::string& sql);

}  // namespace warpwise::test
