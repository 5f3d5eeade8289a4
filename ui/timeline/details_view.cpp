#include "ui/timeline/details_view.hpp"

#include "ui/base/text.hpp"
#include "ui/base/theme.hpp"

namespace warpwise::ui {
namespace {

Facts introduction() {
  return {"Time runs to the right",
          "The GPU's rows show what it ran, and a thread's row what it asked for. Click an event "
          "for its details, or a gap to learn why the GPU was idle.",
          {{"Zoom and pan",
            "Wheel and drag, or W, S, A and D. F or a double click fits what is chosen."},
           {"Analyse a part", "Drag along the ruler or with Shift, or press M. Esc ends it."},
           {"Step",
            "The arrow keys go from event to event. Space collapses its track, and P pins it."}}};
}

}  // namespace

DetailsView::DetailsView(const TimelineView& view) : view_(view) {
  setFrameShape(QFrame::NoFrame);
  setAccessibleName("Details");
  document()->setDocumentMargin(10);
  connect(&view, &TimelineView::choice_changed, this, [this] { refresh(); });
  refresh();
}

void DetailsView::refresh() {
  const std::optional<Choice>& choice = view_.scene().choice;
  const Facts facts = choice ? view_.facts_about(*choice) : introduction();
  QString text =
      "<div style='font-weight: 600; margin-bottom: 4px'>" + html(facts.title) + "</div>";
  if (!facts.explanation.empty())
    text += "<div style='margin-bottom: 4px'>" + html(facts.explanation) + "</div>";
  text += "<table cellspacing='0' cellpadding='1'>";
  for (const auto& [name, value] : facts.rows)
    text += QString(
                "<tr><td style='color: %1; padding-right: 16px; white-space: "
                "nowrap'>%2</td><td>%3</td></tr>")
                .arg(theme().faint.name(), html(name), html(value));
  setHtml(text + "</table>");
}

}  // namespace warpwise::ui
