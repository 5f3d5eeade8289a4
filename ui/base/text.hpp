#pragma once

#include <QString>
#include <filesystem>
#include <string_view>

namespace warpwise::ui {

inline QString qt(std::string_view text) {
  return QString::fromUtf8(text.data(), std::ssize(text));
}

// For places where Qt would take a name from a trace for markup.
inline QString html(std::string_view text) {
  return qt(text).toHtmlEscaped();
}

inline std::filesystem::path path_of(const QString& path) {
  return path.toStdString();
}

}  // namespace warpwise::ui
