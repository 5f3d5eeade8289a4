#pragma once

#include "analysis/model/work.hpp"

namespace warpwise {

enum class EventKind : std::uint8_t { kernel, copy, memset, graph, migration, call, range };

// Any row of a trace that takes time, in four bytes.
class Event {
 public:
  static constexpr int row_bits = 29;
  static constexpr std::uint32_t most_rows = (1U << row_bits) - 1;

  Event() = default;
  Event(EventKind kind, std::uint32_t row)
      : bits_(static_cast<std::uint32_t>(kind) << row_bits | row) {}
  Event(const Work& work) : Event(static_cast<EventKind>(work.kind), work.row) {}
  Event(Id<Call> call) : Event(EventKind::call, call.value) {}

  EventKind kind() const { return static_cast<EventKind>(bits_ >> row_bits); }
  std::uint32_t row() const { return bits_ & most_rows; }
  explicit operator bool() const { return row() != 0; }
  friend bool operator==(Event, Event) = default;
  friend bool operator<(Event a, Event b) { return a.bits_ < b.bits_; }

 private:
  std::uint32_t bits_ = 0;
};

// Calls `visit` with the event's row.
template <class Visit>
decltype(auto) with_row(const Trace& trace, Event event, Visit visit) {
  switch (event.kind()) {
    case EventKind::kernel: return visit(trace[Id<Kernel>{event.row()}]);
    case EventKind::copy: return visit(trace[Id<Copy>{event.row()}]);
    case EventKind::memset: return visit(trace[Id<Memset>{event.row()}]);
    case EventKind::graph: return visit(trace[Id<GraphRun>{event.row()}]);
    case EventKind::migration: return visit(trace[Id<Migration>{event.row()}]);
    case EventKind::call: return visit(trace[Id<Call>{event.row()}]);
    default: return visit(trace[Id<Range>{event.row()}]);
  }
}

// Calls visit(event, row) for each row of one table.
template <class Row, class Visit>
void for_each_event(const Trace& trace, EventKind kind, Visit visit) {
  std::uint32_t id = 0;
  for (const Row& row : trace.all<Row>()) visit(Event(kind, ++id), row);
}

template <class Visit>
void for_each_work(const Trace& trace, Visit visit) {
  for_each_event<Kernel>(trace, EventKind::kernel, visit);
  for_each_event<Copy>(trace, EventKind::copy, visit);
  for_each_event<Memset>(trace, EventKind::memset, visit);
  for_each_event<GraphRun>(trace, EventKind::graph, visit);
}

inline Interval time_of(const Trace& trace, Event event) {
  return with_row(trace, event, [](const auto& row) { return interval_of(row); });
}

// Null for an event that is not in a stream.
inline const StreamWork* stream_work(const Trace& trace, Event event) {
  return with_row(trace, event, []<class Row>(const Row& row) -> const StreamWork* {
    if constexpr (std::is_base_of_v<StreamWork, Row>) return &row;
    return nullptr;
  });
}

}  // namespace warpwise
