// Streams a Chrome trace of any size, one flat record at a time.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpwise {

// The scalars of one object, as text, by the index of their key. Those of the objects inside it
// count as its own, and an array gives its first three values joined by commas.
using JsonRecord = std::vector<std::string>;

struct JsonRecordSink {
  std::span<const std::string_view> keys;  // Others are skipped. Those in "args" begin with a dot.

  // `list` is the key of the top-level array that holds the record, or "traceEvents" if the file
  // is that array. The top-level object itself comes last, as "".
  std::function<void(std::string_view list, const JsonRecord&)> take;
};

// False if the file stops short, after all of its whole records. Throws if it is not JSON.
bool read_json_records(const std::filesystem::path& path, const JsonRecordSink& sink);

}  // namespace warpwise
