#pragma once

#include <QAbstractScrollArea>
#include <memory>

#include "analysis/timeline/facts.hpp"
#include "ui/timeline/scene.hpp"

namespace warpwise::ui {

// A scene, with the mouse and the keys that move through it.
class TimelineView : public QAbstractScrollArea {
  Q_OBJECT

 public:
  TimelineView();

  // The tracks must outlive their showing. `limits` bound the view, by default to their extent.
  void show_tracks(const Tracks* tracks, std::optional<Interval> limits = {});

  const Scene& scene() const { return scene_; }

  // Changes anything of the scene but its scale.
  void change(const std::function<void(Scene&)>& edit);

  Interval visible() const { return scene_.scale.time; }
  Interval limits() const { return limits_; }
  void set_visible(Interval time);

  // With a margin, and a way back.
  void zoom_to(Interval time);
  void go_back() { travel(past_, future_); }
  void go_forward() { travel(future_, past_); }

  // Brings it into view, too.
  void choose(std::optional<Choice> choice);
  Facts facts_about(const Choice& choice) const;

 signals:
  void visible_changed();
  void choice_changed();
  void selection_changed();

 protected:
  void paintEvent(QPaintEvent*) override;
  void resizeEvent(QResizeEvent*) override;
  void scrollContentsBy(int, int) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  struct Drag {
    QPoint from;
    Interval visible;
    int scroll;
    bool selects;
    bool has_moved = false;
  };

  void lay_out();
  void zoom_by(double factor, double x);
  void pan_by(double pixels);
  void remember();
  void travel(std::vector<Interval>& from, std::vector<Interval>& to);
  void select(std::optional<Interval> time);
  void click_name(QPoint point);
  void step_along(int direction);
  void step_across(int direction);
  void toggle(std::set<const Track*> Scene::*set, const Track* track);

  Scene scene_;
  Interval limits_{0, 1};
  std::vector<Interval> past_;
  std::vector<Interval> future_;
  bool is_moving_ = false;  // A series of small moves is one step of the history.
  std::optional<Drag> drag_;
};

}  // namespace warpwise::ui
