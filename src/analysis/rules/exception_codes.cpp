#include "analysis/rules/exception_codes.hpp"

#include "messages/catalog/exceptions.hpp"

namespace gpucore {

std::string_view name_of(RootCause root_cause) {
  switch (root_cause) {
    case RootCause::use_after_free: return "use_after_free";
    case RootCause::invalid_index: return "invalid_index";
    case RootCause::integer_overflow: return "integer_overflow";
    case RootCause::buffer_overrun: return "buffer_overrun";
    case RootCause::misaligned: return "misaligned";
    case RootCause::host_pointer: return "host_pointer";
    case RootCause::null_pointer: return "null_pointer";
    case RootCause::invalid_pointer: return "invalid_pointer";
    case RootCause::wrong_address_space: return "wrong_address_space";
    case RootCause::missing_synchronization: return "missing_synchronization";
  }
  return {};
}

Exception describe_exception(ExceptionCode code, Cause cause, const Grid& grid) {
  const exceptions::Description& description = exceptions::get_description(code);
  Exception exception{code, std::string(description.name), std::string(description.meaning)};
  // A wild call gave cudaErrorIllegalAddress, and an access to a missing cluster rank cudaErrorLaunchFailure.
  if ((code == exceptions::illegal_instruction && cause != Cause::illegal_instruction) ||
      (code == exceptions::out_of_range_address && grid.cluster_size.value_or(Dim3{}).volume() > 1)) {
    return exception;
  }
  for (const exceptions::RuntimeError& error : exceptions::runtime_errors) {
    if (error.exception != code) continue;
    exception.cuda_error = error.name;
    exception.cuda_error_code = error.value;
  }
  return exception;
}

Diagnostic make_exception_diagnostic(ExceptionCode code) {
  return {{"exception.meaning", DiagnosticKind::cause, exceptions::get_description(code).meaning}, {Count{code}}};
}

}  // namespace gpucore
