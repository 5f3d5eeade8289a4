#include "ui/timeline/timeline_panel.hpp"

#include <QGuiApplication>
#include <QLineEdit>
#include <QToolButton>

#include "analysis/model/units.hpp"
#include "ui/base/widgets.hpp"
#include "ui/timeline/overview_strip.hpp"

namespace warpwise::ui {
namespace {

// A match fills about this part of the view.
constexpr Nanos view_to_match = 8;

QToolButton* make_tool(const QString& text, const QString& tip, const QKeySequence& keys,
                       std::function<void()> on_click) {
  auto* button = new QToolButton;
  button->setText(text);
  button->setShortcut(keys);
  button->setToolTip(QString("%1 (%2)").arg(tip, keys.toString(QKeySequence::NativeText)));
  button->setAccessibleName(tip);
  QObject::connect(button, &QToolButton::clicked, std::move(on_click));
  return button;
}

}  // namespace

TimelinePanel::TimelinePanel(Document& document)
    : document_(document),
      search_(new QLineEdit),
      match_count_(make_caption({}, "faint")),
      evidence_key_(make_caption({}, "warning")),
      path_button_(make_tool(
          "Critical path", "Light what decides the run's length", Qt::CTRL | Qt::Key_L, [this] {
            view_->change([&](Scene& scene) { scene.lights_path = path_button_->isChecked(); });
          })) {
  path_button_->setCheckable(true);
  search_->setObjectName("search");
  search_->setPlaceholderText("Find a kernel, call or range");
  search_->setClearButtonEnabled(true);
  search_->setMaximumWidth(300);
  QHBoxLayout* tools =
      make_row({make_tool("\u2190", "Back to the previous view", Qt::ALT | Qt::Key_Left,
                          [this] { view_->go_back(); }),
                make_tool("\u2192", "Forward to the next view", Qt::ALT | Qt::Key_Right,
                          [this] { view_->go_forward(); }),
                make_tool("Show all", "Show the whole run", Qt::CTRL | Qt::Key_0,
                          [this] { view_->zoom_to(view_->limits()); }),
                path_button_, evidence_key_, nullptr, match_count_});
  tools->addWidget(search_, 2);
  tools->setContentsMargins(8, 6, 8, 6);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(tools);
  column->addWidget(new OverviewStrip(*view_));
  column->addWidget(view_);

  connect(search_, &QLineEdit::textChanged, [this] { start_search(); });
  connect(search_, &QLineEdit::returnPressed, [this] {
    go_to_match(QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
  });
  connect(&document, &Document::opened, this, [this] { show_recording(); });
  connect(&document, &Document::analysis_changed, this, [this] { show_analysis(); });
  connect(&document, &Document::causes_changed, this, [this] {
    view_->change([&](Scene& scene) { scene.causes = document_.causes().get(); });
    path_button_->setEnabled(document_.causes() &&
                             document_.causes()->critical_path().lanes.front().size() > 0);
  });
  connect(view_, &TimelineView::visible_changed, [this] { is_untouched_ = false; });
  connect(view_, &TimelineView::selection_changed, [this] {
    document_.set_focus(
        {document_.focus().range, view_->scene().selection, document_.focus().language});
  });
}

void TimelinePanel::show_recording() {
  view_->show_tracks(&document_.recording()->tracks);
  path_button_->setChecked(false);
  search_->clear();
  is_untouched_ = true;
}

// Most of a process is its start, which is not what the user came for.
void TimelinePanel::show_analysis() {
  view_->change([&](Scene& scene) {
    scene.selection = document_.focus().selection;
    scene.evidence = {};
  });
  evidence_key_->clear();
  if (is_untouched_ && document_.analysis() && document_.analysis()->span.length() > 0)
    view_->zoom_to(document_.analysis()->span);
}

void TimelinePanel::show_evidence(const Finding& finding) {
  view_->change([&](Scene& scene) { scene.evidence = finding.proof; });
  evidence_key_->setText(qt("\u25ac " + finding.rule));
  view_->zoom_to(sample_of(*view_->scene().tracks, finding.proof));
}

void TimelinePanel::focus_search() {
  search_->setFocus();
  search_->selectAll();
}

void TimelinePanel::find(const QString& text) {
  search_->setText(text);
  go_to_match(1);
}

void TimelinePanel::start_search() {
  awaits_match_ = false;
  searching_.cancel();
  if (search_->text().isEmpty() || !document_.recording()) return show_matches(nullptr);
  searching_.start(
      [recording = document_.recording(), text = search_->text().toStdString()] {
        return search(recording->trace, text);
      },
      [this](const std::shared_ptr<const Track>& matches) { show_matches(matches); },
      [this](const QString& cause) { show_error(this, "The search failed.", cause); });
}

void TimelinePanel::show_matches(std::shared_ptr<const Track> matches) {
  const std::int64_t count = matches ? std::ssize(matches->lanes.front()) : 0;
  view_->change([&](Scene& scene) { scene.matches = count > 0 ? matches.get() : nullptr; });
  match_count_->setText(matches ? qt(count_of(count, "match", "matches")) : QString());
  matches_ = std::move(matches);
  match_.reset();
  if (std::exchange(awaits_match_, false)) go_to_match(1);
}

void TimelinePanel::go_to_match(int direction) {
  awaits_match_ = searching_.is_running();
  if (awaits_match_ || view_->scene().matches == nullptr) return;
  const Lane& lane = matches_->lanes.front();
  match_ = (match_ ? *match_ + lane.size() + static_cast<std::size_t>(direction)
                   : lane.first_ending_from(view_->visible().start)) %
           lane.size();
  const Spot spot{matches_.get(), 0, *match_};
  const Interval time = spot.time();
  if (view_->scene().scale.nanos_in(view_to_match) > time.length() ||
      time.length() > view_->visible().length())
    view_->zoom_to({time.start - view_to_match * time.length() / 2,
                    time.end + view_to_match * time.length() / 2});
  view_->choose(Choice{view_->scene().tracks->find(spot.event()).value_or(spot)});
  match_count_->setText(qt(format_count(static_cast<std::int64_t>(*match_) + 1) + " of " +
                           format_count(std::ssize(lane))));
}

}  // namespace warpwise::ui
