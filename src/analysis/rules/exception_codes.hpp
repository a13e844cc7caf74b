// What an exception code implies by itself.
#pragma once

#include "gpucore/report.hpp"

namespace gpucore {

/// `cuda_error` is empty unless `code` determines it, given the diagnosed `cause` and the faulting `grid`.
Exception describe_exception(ExceptionCode code, Cause cause, const Grid& grid);

/// The exception's meaning, as the cause of a fault that no rule explains further.
Diagnostic make_exception_diagnostic(ExceptionCode code);

}  // namespace gpucore
