#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "collector/launch/temporary_folder.hpp"

namespace warpwise {

// A private copy of the user's working folder, put back as it was before each run. Only what a run
// has changed is copied again.
class ScratchFolder {
 public:
  struct Entry {
    std::filesystem::file_type type;
    std::filesystem::path source;  // The file to copy, or where the link points.

    friend bool operator==(const Entry&, const Entry&) = default;
  };
  // By relative path, so a folder comes before what it holds.
  using Contents = std::map<std::filesystem::path, Entry>;

  // What is `shared` is linked and not copied. Throws if the rest is too large.
  ScratchFolder(const std::filesystem::path& original,
                const std::vector<std::filesystem::path>& shared);

  const std::filesystem::path& path() const { return path_; }
  const Contents& original_contents() const { return original_contents_; }

  void restore(const Contents& contents);

  // Keeps what is there now, such as the outcome of a build, for later restores.
  Contents snapshot();

 private:
  struct Placed {
    Entry entry;
    std::filesystem::file_time_type written;
    std::uintmax_t size;
  };

  bool is_untouched(const std::filesystem::path& relative,
                    const std::filesystem::directory_entry& found) const;
  void place(const std::filesystem::path& relative, const Entry& entry);

  Contents original_contents_;
  TemporaryFolder home_;
  std::filesystem::path path_;
  std::map<std::filesystem::path, Placed> placed_;
  int files_kept_ = 0;
};

}  // namespace warpwise
