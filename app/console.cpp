#include "app/console.hpp"

#include <nlohmann/json.hpp>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "analysis/report/json_report.hpp"

namespace warpwise {
namespace {

bool progress_is_json = false;

void print_json_line(const char* key, std::string_view text) {
  std::fprintf(stderr, "%s\n",
               Json{{key, text}}.dump(-1, ' ', true, Json::error_handler_t::replace).c_str());
}

}  // namespace

void use_json_progress() {
  progress_is_json = true;
}

Page page_for(std::FILE* stream, std::size_t widest) {
  winsize size{};
  const bool terminal = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0;
  const char* no_color = std::getenv("NO_COLOR");
  return {size.ws_col > 0 ? std::min<std::size_t>(size.ws_col, widest) : widest,
          terminal && (no_color == nullptr || *no_color == '\0')};
}

void print(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

void show_progress(const std::string& line) {
  if (progress_is_json) return print_json_line("progress", line);
  if (isatty(STDERR_FILENO) == 0) return;
  const std::size_t width = std::max<std::size_t>(page_for(stderr).width(), 10) - 1;
  std::fprintf(stderr, "\r\x1b[K%s", shortened(printable(line), width).c_str());
}

void tell(std::string_view message) {
  if (progress_is_json) return print_json_line("message", message);
  std::fprintf(stderr, "warpwise: %s\n", printable(message).c_str());
}

}  // namespace warpwise
