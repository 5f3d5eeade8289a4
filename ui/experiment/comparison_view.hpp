#pragma once

#include <QTabWidget>
#include <array>

#include "ui/base/document.hpp"

class QLabel;
class QScrollArea;
class QTextBrowser;

namespace warpwise::ui {

class TimelineView;

// Two variants: their timelines from the start of each span, on one scale, and their sources.
class ComparisonView : public QTabWidget {
 public:
  ComparisonView();

  void compare(const Subject& before, const Subject& after);

  // Those that would make the variant's fixes permanent.
  void show_edits(const Outcome& outcome, const VariantOutcome& variant);

 private:
  struct Side;
  struct Sides;

  static Side load(const Subject& subject);
  void show_sides(std::shared_ptr<const Sides> sides);

  Job loading_;
  std::shared_ptr<const Sides> sides_;
  std::array<QLabel*, 2> captions_{};
  std::array<TimelineView*, 2> views_{};
  QTextBrowser* source_;
  QScrollArea* edits_;
};

}  // namespace warpwise::ui
