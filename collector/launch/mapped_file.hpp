#pragma once

#include <fcntl.h>
#include <sys/mman.h>

#include <filesystem>
#include <string_view>

#include "collector/launch/descriptor.hpp"

namespace warpwise {

// The bytes of a file of any size, which nobody may shorten meanwhile.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path.string());
    const std::size_t size = std::filesystem::file_size(path);
    if (size == 0) return;
    const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category(), path.string());
    bytes_ = {static_cast<const char*>(start), size};
  }
  ~MappedFile() {
    if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

}  // namespace warpwise
