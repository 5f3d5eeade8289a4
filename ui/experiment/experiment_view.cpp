#include "ui/experiment/experiment_view.hpp"

#include <QHeaderView>
#include <QPainter>
#include <QSplitter>
#include <QStyle>

#include "analysis/experiment/predictions.hpp"
#include "analysis/model/units.hpp"
#include "analysis/report/advice_page.hpp"
#include "analysis/report/experiment_text.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/widgets.hpp"
#include "ui/experiment/comparison_view.hpp"
#include "ui/experiment/plans.hpp"
#include "ui/tables/table_view.hpp"

namespace warpwise::ui {
namespace {

constexpr int most_rows_in_view = 6;

std::string headline_of(const VariantOutcome& variant) {
  if (variant.verdict == VariantVerdict::faster)
    return variant.name + " is " + format_factor(variant.speedup->expected) + "x faster";
  if (variant.verdict == VariantVerdict::slower)
    return variant.name + " is " + format_factor(1 / variant.speedup->expected) + "x slower";
  if (variant.verdict == VariantVerdict::baseline)
    return variant.name + " takes " + format_time(variant.times.median());
  if (variant.results == Results::different) return variant.name + " gives different results";
  return variant.name + (variant.verdict == VariantVerdict::failed
                             ? " failed"
                             : " is " + std::string(label(variant.verdict)));
}

QString summary_of(const VariantOutcome& variant) {
  QStringList sentences;
  if (variant.speedup && variant.verdict != VariantVerdict::baseline)
    sentences << qt("Measured " + describe(*variant.speedup) + ", " + describe(variant.results) +
                    '.');
  if (variant.predicted) sentences << qt("Predicted " + describe(*variant.predicted) + '.');
  if (!variant.description.empty()) sentences << qt(variant.description + '.');
  for (const std::string& note : variant.notes) sentences << qt(note);
  return sentences.join(' ') +
         (variant.output.empty() ? "" : "\n" + qt(variant.output).trimmed().right(400));
}

}  // namespace

ExperimentView::ExperimentView(Document& document, std::function<void()> edit_variants)
    : document_(document),
      headline_(make_label({})),
      summary_(make_label({})),
      method_(make_label({}, "faint")),
      warning_(make_label({}, "warning")),
      table_(new TableView(&model_, std::bind_front(&ExperimentView::paint_bar, this))),
      comparison_(new ComparisonView),
      body_(new QSplitter(Qt::Vertical)) {
  headline_->setObjectName("headline");
  summary_->setObjectName("summary");
  table_->setAccessibleName("Variants");
  QPushButton* edit = make_button("Add or edit variants\u2026", std::move(edit_variants));
  edit->setObjectName("edit");
  auto* heading = new QVBoxLayout;
  heading->setContentsMargins(12, 8, 12, 8);
  heading->setSpacing(3);
  QHBoxLayout* first = make_row({headline_, edit});
  first->setStretch(0, 1);
  heading->addLayout(first);
  for (QLabel* label : {summary_, method_, warning_}) heading->addWidget(label);
  body_->addWidget(table_);
  body_->addWidget(comparison_);
  body_->setStretchFactor(1, 1);
  body_->setHandleWidth(1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(heading);
  column->addWidget(body_, 1);
  column->addStretch();
  connect(&document, &Document::opened, this, [this] { load(); });
  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this] { refresh(); });
}

void ExperimentView::load() {
  const Subject& subject = document_.recording()->subject;
  outcome_.reset();
  model_.set_table({});
  predicting_.cancel();
  body_->hide(), method_->hide(), warning_->hide();
  headline_->setProperty("role", "figure");
  headline_->setText(subject.outcome() != nullptr ? "Predicting\u2026"
                                                  : "No variant has been measured");
  summary_->setText(subject.outcome() != nullptr
                        ? ""
                        : "A variant is this program with one change: other arguments, another "
                          "setting or another build. Warpwise times each against the original, and "
                          "checks that the results agree.");
  style()->unpolish(headline_), style()->polish(headline_);
  if (subject.outcome() == nullptr) return;
  predicting_.start(
      [subject] { return with_predictions(subject, *subject.outcome()); },
      [this](const std::shared_ptr<const Outcome>& outcome) { show_outcome(outcome); },
      [this](const QString& cause) {
        show_error(this, "The experiment could not be read.", cause);
      });
}

void ExperimentView::show_outcome(const std::shared_ptr<const Outcome>& outcome) {
  outcome_ = outcome;
  StatsTable table = table_of(*outcome);
  for (StatsColumn& column : std::span(table.columns).last(3)) column.heading = {};
  model_.set_table(table);
  table_->fit_columns(200);
  method_->setText(qt(describe_method(*outcome)));
  QStringList warnings;
  if (is_bundled(*document_.recording())) warnings << qt(describe_as_recording(*outcome));
  for (const std::string& notice : outcome->notices) warnings << qt(notice);
  warning_->setText(warnings.join(' '));
  warning_->setVisible(!warnings.isEmpty());
  body_->show(), method_->show();
  const int rows = table_->header()->sizeHint().height() +
                   table_->sizeHintForRow(0) * std::min(model_.rowCount(), most_rows_in_view);
  table_->setMinimumHeight(rows + 2);
  body_->setSizes({rows + 2, std::max(rows, body_->height() - rows)});
  const auto gain = [](const VariantOutcome& variant) {
    return variant.verdict != VariantVerdict::baseline
               ? variant.speedup.value_or(Speedup{0, 0, 0}).expected
               : -1;
  };
  choose(wanted_.isEmpty() ? qt(std::ranges::max_element(outcome->variants, {}, gain)->name)
                           : wanted_);
}

void ExperimentView::choose(const QString& variant) {
  wanted_ = variant;
  if (!outcome_ || document_.is_opening()) return;
  const auto found = std::ranges::find(outcome_->variants, std::exchange(wanted_, {}).toStdString(),
                                       &Variant::name);
  table_->setCurrentIndex(model_.index(
      found != outcome_->variants.end() ? static_cast<int>(found - outcome_->variants.begin()) : 0,
      0));
}

void ExperimentView::refresh() {
  if (outcome_ && table_->currentIndex().isValid())
    show_variant(outcome_->variants[row_of(table_->currentIndex())]);
}

void ExperimentView::show_variant(const VariantOutcome& variant) {
  headline_->setText(qt(headline_of(variant)));
  headline_->setProperty("role", variant.verdict == VariantVerdict::faster   ? "gain"
                                 : variant.verdict == VariantVerdict::failed ? "failure"
                                                                             : "figure");
  style()->unpolish(headline_), style()->polish(headline_);
  summary_->setText(summary_of(variant));
  comparison_->show_edits(*outcome_, variant);
  const Subject& file = document_.recording()->subject;
  const Outcome& stored = *file.outcome();
  comparison_->compare(file.with(stored, stored.baseline() != nullptr ? *stored.baseline()
                                                                      : stored.variants.front()),
                       file.with(stored, *stored.find(variant.id)));
}

// On a logarithmic scale, since a ladder's gains span orders of magnitude.
void ExperimentView::paint_bar(QPainter& painter, const QRectF& area, std::size_t row) const {
  double least = 1;
  double most = 1.25;
  for (const VariantOutcome& variant : outcome_->variants) {
    for (const Speedup& speedup :
         {variant.speedup.value_or(Speedup()), variant.predicted.value_or(Speedup())})
      least = std::min(least, speedup.low), most = std::max(most, speedup.high);
  }
  const auto x_of = [&](double factor) {
    return area.left() + area.width() * std::log(factor / least) / std::log(most / least);
  };
  const double middle = area.center().y();
  const auto line = [&](const Speedup& speedup) {
    painter.drawLine(QPointF(x_of(speedup.low), middle), QPointF(x_of(speedup.high), middle));
  };
  const VariantOutcome& variant = outcome_->variants[row];
  painter.fillRect(QRectF(x_of(1), area.top() - 4, 1, area.height() + 8), theme().faint);
  painter.setRenderHint(QPainter::Antialiasing);
  if (variant.speedup) {
    painter.fillRect(
        QRectF(QPointF(x_of(1), area.top()),
               QPointF(x_of(variant.speedup->expected), area.bottom()))
            .normalized(),
        color_of(variant.speedup->expected >= 1 ? Activity::launching : Activity::waiting));
  }
  if (!variant.predicted) return;
  const QPointF at(x_of(variant.predicted->expected), middle);
  painter.setPen(QPen(theme().text, 1.2));
  painter.setBrush(theme().text);
  line(*variant.predicted);
  painter.drawPolygon(QPolygonF(
      {at + QPointF(-4, 0), at + QPointF(0, 4), at + QPointF(4, 0), at + QPointF(0, -4)}));
}

}  // namespace warpwise::ui
