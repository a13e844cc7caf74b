#include "trace/history.hpp"

#include "gpucore/report.hpp"
#include "io/format.hpp"
#include "render/layout/queries/queries.hpp"
#include "symbols/names/names.hpp"

namespace gpucore {
namespace {

std::string format_event_subject(const RecordedEvent& event, bool full_names) {
  if (!event.kernel.empty()) return full_names ? event.kernel : headline_name(event.kernel);
  if (!event.address) return {};
  const bool is_write = event.kind != EventKind::allocate && event.kind != EventKind::free;
  return format_text("{} {} {}", byte_size(event.size.value_or(0)), is_write ? "to" : "at", hex(*event.address));
}

void append_event_lines(Listing& listing, const RecordedEvent& event, bool full_names) {
  listing.append_line(format_text("{:>9}  ", event.sequence), TextStyle::faint)
      .append(format_text("{:<8}  {}", name_of(event.kind), format_event_subject(event, full_names)));
  if (!event.stack.user_frame) return;
  listing.append_line(std::string(21, ' '))
      .append(place_of(*event.stack.user_frame), TextStyle::location)
      .append(event.stack.source_text.empty() ? "" : "  " + event.stack.source_text);
}

}  // namespace

Document layout_query(const trace::History& history, bool full_names) {
  Listing listing;
  if (history.is_minimised)
    listing.append_line("This dump is minimised: it keeps only the events that its report used.", TextStyle::faint);
  if (history.has_aged_out) listing.append_line("Older events have aged out of the recording.", TextStyle::faint);
  if (history.omitted_count != 0)
    listing.append_line(format_text("Not shown: {}; raise --count.", counted(history.omitted_count, "earlier event")),
                        TextStyle::faint);
  for (const RecordedEvent& event : history.events) append_event_lines(listing, event, full_names);
  if (history.events.empty() && history.omitted_count == 0)
    listing.append_line(history.address ? "No recorded event concerns " + hex(*history.address) + "."
                                        : "No launch was recorded.");
  if (!history.is_intact)
    listing.append_line("The recorder stopped early or its file is corrupt, so later events are missing.",
                        TextStyle::error);
  Document document;
  document.append_block(std::move(listing));
  return document;
}

}  // namespace gpucore
