#include "ui/findings/remedy_rows.hpp"

#include "ui/base/widgets.hpp"

namespace warpwise::ui {
namespace {

QString signed_lines(const std::string& code, char sign) {
  return code.empty() ? QString()
                      : qt(code).prepend('\n').replace('\n', QString("\n") + sign + ' ');
}

}  // namespace

void add_heading(QVBoxLayout& rows, const std::string& text) {
  rows.addSpacing(5);
  rows.addWidget(make_label(qt(text), "strong"));
}

void add_remedy(QVBoxLayout& rows, const Remedy& remedy) {
  rows.addWidget(make_label(qt(remedy.text)));
  const QString code = signed_lines(remedy.before, '-') + signed_lines(remedy.after, '+');
  if (!code.isEmpty()) rows.addWidget(make_code(code.mid(1)));
}

void add_places(QVBoxLayout& rows, const std::vector<BlamedPlace>& places) {
  for (const auto& [what, place] : places) {
    const std::string where = describe(place);
    rows.addWidget(make_label((where.empty() ? "" : qt(where) + ": ") + qt(what)));
    if (!place.source.empty())
      rows.addWidget(make_code(qt(std::to_string(place.location.line) + "  " + place.source)));
  }
}

}  // namespace warpwise::ui
