#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "collector/record/process_decoder.hpp"

namespace warpwise {

// Decodes the spools in a folder while their processes write them.
class SpoolFollower {
 public:
  SpoolFollower(std::filesystem::path folder, RunBuilder& run)
      : folder_(std::move(folder)), run_(run) {}

  // Decodes a bounded share of what is new, and tells whether more is waiting.
  bool advance();

  // True while a process that has begun a spool is running and has not ended it.
  bool has_live_writer() const;

  void finish();

 private:
  struct Spool {
    explicit Spool(RunBuilder& run) : decoder(run) {}
    ProcessDecoder decoder;
    std::int64_t decoded_bytes = 0;
    bool damaged = false;
  };

  bool advance(const std::filesystem::path& path, Spool& spool);

  std::filesystem::path folder_;
  RunBuilder& run_;
  std::map<std::filesystem::path, Spool> spools_;
  std::string buffer_;
};

}  // namespace warpwise
