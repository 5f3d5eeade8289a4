#include "ui/findings/findings_panel.hpp"

#include "analysis/model/units.hpp"
#include "analysis/report/advice_page.hpp"
#include "analysis/report/text_report.hpp"
#include "ui/findings/breakdown_view.hpp"

namespace warpwise::ui {
namespace {

QWidget* make_summary(const Advice& advice) {
  auto* card = new Card;
  const Forecast& forecast = advice.forecast;
  if (forecast.time > 0) {
    card->rows->addLayout(
        make_row({make_caption("Where the time goes", "heading"), nullptr,
                  make_caption(qt(format_time(forecast.time) + " untraced"), "faint")}));
    card->rows->addWidget(make_breakdown(forecast.breakdown));
  } else {
    card->rows->addWidget(make_label("No GPU work", "heading"));
  }
  card->rows->addWidget(make_label(qt(describe(advice.overview)), "faint"));
  for (const std::string& notice : advice.overview.notices)
    card->rows->addWidget(make_label(qt(notice), "warning"));
  return card;
}

QWidget* make_plan(const std::vector<PlannedFix>& plan) {
  auto* card = new Card;
  card->rows->addWidget(make_label("Together, in this order", "heading"));
  for (const PlannedFix& fix : plan)
    card->rows->addLayout(
        make_row({make_caption(qt((&fix == plan.data() ? "" : "and ") + fix.rule)), nullptr,
                  make_caption(qt(describe(fix.speedup)), "strong")}));
  return card;
}

QWidget* make_ruled_out(const std::vector<RuledOut>& ruled_out) {
  auto* card = new Card;
  card->rows->addWidget(make_label("What will not help", "heading"));
  for (const RuledOut& entry : grouped_by_reason(ruled_out)) {
    card->rows->addSpacing(2);
    card->rows->addWidget(make_label(qt(entry.rule), "strong"));
    card->rows->addWidget(make_label(qt(entry.reason), "faint"));
  }
  return card;
}

}  // namespace

FindingsPanel::FindingsPanel(Document& document, std::function<Offer(const Finding&)> offer_for,
                             std::function<Offer()> offer_to_measure,
                             std::function<void(const Finding&)> on_chosen)
    : document_(document),
      offer_for_(std::move(offer_for)),
      offer_to_measure_(std::move(offer_to_measure)),
      on_chosen_(std::move(on_chosen)) {
  setAccessibleName("Findings");
  setMinimumWidth(380);
  connect(&document, &Document::analysis_changed, this, [this] {
    chosen_ = 0;
    refresh();
  });
}

QWidget* FindingsPanel::make_wait() const {
  auto* card = new Card;
  if (document_.is_analysing()) {
    card->rows->addWidget(make_label("Analysing\u2026", "heading"));
    card->rows->addWidget(make_label("The timeline is ready meanwhile.", "faint"));
  } else {
    card->rows->addWidget(make_label("Not analysed", "heading"));
    card->rows->addLayout(make_row(
        {make_button("Analyse", [this] { document_.set_focus(document_.focus()); }), nullptr}));
  }
  return card;
}

void FindingsPanel::refresh() {
  cards_.clear();
  QVBoxLayout* column = start_over();
  if (!document_.recording()) return;
  if (const std::optional<Interval> selection = document_.focus().selection) {
    column->addLayout(make_row(
        {make_caption(qt("For the selected " + format_time(selection->length())), "strong"),
         nullptr, make_button("Clear", [this] {
           document_.set_focus({document_.focus().range, {}, document_.focus().language});
         })}));
  }
  document_.analysis() ? add_findings(column) : column->addWidget(make_wait());
  column->addStretch();
}

void FindingsPanel::add_findings(QVBoxLayout* column) {
  const std::shared_ptr<const Analysis> analysis = document_.analysis();
  const Advice& advice = analysis->advice;
  column->addWidget(make_summary(advice));
  for (const Finding& finding : advice.findings) {
    const auto choose = [this, analysis, place = cards_.size()] {
      chosen_ = place;
      for (std::size_t i = 0; i < cards_.size(); ++i) cards_[i]->set_chosen(i == place);
      on_chosen_(analysis->advice.findings[place]);
    };
    column->addWidget(cards_.emplace_back(new FindingCard(finding, offer_for_(finding), choose)));
  }
  if (chosen_ < cards_.size()) cards_[chosen_]->set_chosen(true);
  if (advice.forecast.time == 0) return;
  if (advice.offers_deep) {
    column->addWidget(make_offer_to_measure(offer_to_measure_()));
  } else if (advice.findings.empty()) {
    auto* card = new Card;
    card->rows->addWidget(make_label("No finding", "heading"));
    card->rows->addWidget(
        make_label("No remedy that Warpwise knows would gain much here.", "faint"));
    column->addWidget(card);
  }
  if (advice.forecast.plan.size() > 1) column->addWidget(make_plan(advice.forecast.plan));
  column->addWidget(make_ruled_out(advice.ruled_out));
}

}  // namespace warpwise::ui
