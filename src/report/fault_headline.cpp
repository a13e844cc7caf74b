#include "report/fault_headline.hpp"

#include <algorithm>

#include "analysis/root_cause/window_causes.hpp"
#include "analysis/threads/user_frame.hpp"
#include "io/format.hpp"
#include "messages/catalog/fault_report.hpp"
#include "symbols/names/names.hpp"

namespace gpucore {
namespace {

/// Leaves room for the kernel and the line in a ticket's title of 255 characters.
constexpr std::size_t max_headline_expression_length = 80;

Diagnostic make_cause_title(const Fault& fault) {
  switch (fault.cause) {
    case Cause::illegal_address: return messages::title_illegal_address();
    case Cause::misaligned_address: return messages::title_misaligned_address();
    case Cause::out_of_range_address: return messages::title_out_of_range_address();
    case Cause::invalid_address_space: return messages::title_invalid_address_space();
    case Cause::illegal_instruction: return messages::title_illegal_instruction();
    case Cause::assertion: return messages::title_assertion();
    case Cause::trap: return messages::title_trap();
    case Cause::stack_overflow: return messages::title_stack_overflow();
    case Cause::stack_corruption: return messages::title_stack_corruption();
    case Cause::bad_call: return messages::title_bad_call();
    case Cause::barrier_error: return messages::title_barrier_error();
    case Cause::cluster_error: return messages::title_cluster_error();
    case Cause::tensor_memory_error: return messages::title_tensor_memory_error();
    case Cause::hardware_error: return messages::title_hardware_error();
    case Cause::other: break;
  }
  return messages::title_exception({fault.exception.code});
}

Diagnostic make_root_cause_title(RootCause root_cause) {
  switch (root_cause) {
    case RootCause::use_after_free: return messages::title_use_after_free();
    case RootCause::invalid_index: return messages::title_invalid_index();
    case RootCause::integer_overflow: return messages::title_integer_overflow();
    case RootCause::buffer_overrun: return messages::title_buffer_overrun();
    case RootCause::misaligned: return messages::title_misaligned_address();
    case RootCause::host_pointer: return messages::title_host_pointer();
    case RootCause::null_pointer: return messages::title_null_pointer();
    case RootCause::wrong_address_space: return messages::title_invalid_address_space();
    case RootCause::missing_synchronization: return messages::title_missing_synchronization();
    case RootCause::invalid_pointer: break;
  }
  return messages::title_invalid_pointer();
}

/// An invalid access is titled by its root cause, unless more than two fit.
Diagnostic make_title(const Fault& fault) {
  if (!fault.access || fault.root_causes.empty() || fault.root_causes.size() > 2) return make_cause_title(fault);
  Diagnostic title = make_root_cause_title(fault.root_causes.front());
  return fault.root_causes.size() == 1 ? title : messages::title_likely(make_phrase(std::move(title)));
}

Diagnostic describe_type(AccessType type) {
  switch (type) {
    case AccessType::read: return messages::access_read();
    case AccessType::write: return messages::access_write();
    case AccessType::atomic: break;
  }
  return messages::access_atomic();
}

std::string shorten_expression(const std::string& expression) {
  if (expression.size() <= max_headline_expression_length) return expression;
  const std::size_t space = expression.rfind(' ', max_headline_expression_length);
  return space != std::string::npos ? expression.substr(0, space) + " ..." : expression;
}

/// The launch is the user's line, unless the kernel has one of its own.
bool leads_with_launch(const Fault& fault) {
  const Frame* frame = user_frame(fault.frames);
  return fault.launch && fault.launch->stack.user_frame && (frame == nullptr || !frame->line || frame->is_library);
}

/// The line in the user's device code, or else a library's line or a code offset.
std::optional<Diagnostic> describe_site(const Fault& fault) {
  const Frame* frame = user_frame(fault.frames);
  const bool has_line = frame != nullptr && frame->line;
  if (!has_line && fault.assertion && fault.assertion->line && !fault.assertion->file.empty()) {
    return messages::headline_location({fault.assertion->file, fault.assertion->line});
  }
  if (frame == nullptr || frame->function.empty()) return std::nullopt;
  if (!has_line && frame->offset && frame->short_function == fault.kernel.short_name) {
    return messages::headline_offset({hex(*frame->offset)});
  }
  return messages::headline_location(make_frame_location(*frame));
}

Diagnostic describe_threads(const Fault& fault) {
  if (!fault.block) return messages::headline_unknown_thread();
  if (!fault.thread) return messages::headline_block(*fault.block);
  const bool has_others =
      fault.warp_count > 1 || std::ranges::count(fault.lanes, Verdict::guilty, &LaneFinding::verdict) > 1;
  const Phrase others = has_others ? make_phrase(messages::headline_other_threads()) : Phrase{};
  return fault.certainty == Certainty::likely ? messages::headline_likely_thread(*fault.thread, *fault.block, others)
                                              : messages::headline_thread(*fault.thread, *fault.block, others);
}

}  // namespace

std::optional<Diagnostic> describe_operation(const Fault& fault) {
  if (const std::optional<Access>& access = fault.access) {
    const Phrase space = make_phrase(describe_space(access->space));
    const Phrase type = make_phrase(describe_type(access->type));
    return access->size ? messages::invalid_sized_access(space, type, {*access->size})
                        : messages::invalid_access(space, type);
  }
  if (!fault.assertion || fault.assertion->expression.empty()) return std::nullopt;
  return messages::assertion_expression({shorten_expression(fault.assertion->expression)});
}

Diagnostic make_fault_headline(const Fault& fault) {
  Phrase operation;
  if (std::optional<Diagnostic> found = describe_operation(fault)) {
    operation = make_phrase(messages::headline_operation(make_phrase(std::move(found))));
  }
  Phrase kernel;
  if (leads_with_launch(fault)) {
    if (!fault.kernel.name.empty())
      kernel = make_phrase(messages::headline_launched_kernel({headline_name(fault.kernel.short_name)}));
    return messages::fault_headline(
        make_phrase(make_title(fault)), std::move(operation),
        make_phrase(messages::headline_launch(make_frame_location(*fault.launch->stack.user_frame))), std::move(kernel),
        make_phrase(describe_threads(fault)));
  }
  if (!fault.kernel.name.empty())
    kernel = make_phrase(messages::headline_kernel({headline_name(fault.kernel.short_name)}));
  return messages::fault_headline(make_phrase(make_title(fault)), std::move(operation), std::move(kernel),
                                  make_phrase(describe_site(fault)), make_phrase(describe_threads(fault)));
}

}  // namespace gpucore
