// The outline of a triage, and the wording that its CSV and JUnit exports share with it.
#pragma once

#include "render/document.hpp"
#include "triage/triage.hpp"

namespace gpucore {

/// Its first block is a Table with a row for each group.
Document layout_triage(const triage::Triage& result, bool shows_diagnoses);

/// "12 dumps in 3 groups: 1 new, 2 known, 0 gone. 1 file is incomplete or unreadable."
std::string format_triage_headline(const triage::Triage& result);

/// What follows the table: the hardware hints, each job, the bad files and the notes. Each has one BulletList.
std::vector<DocumentSection> layout_triage_findings(const triage::Triage& result);

/// The cause, or "waiting" for dumps with no fault whose job has a faulting rank, or "hardware_error".
std::string format_group_cause(const triage::Group& group);

/// "scatter at scatter.cu:9". Empty if unknown.
std::string format_kernel_location(const triage::CrashSummary& summary);

/// "use_after_free or invalid_index". Empty if unknown.
std::string format_root_causes(const triage::Group& group);

/// "model.py:41 (model.py:forward)": the example's launch, and the group's launch site. Empty if neither is known.
std::string format_group_launch(const triage::Group& group);

/// "truncated", "unreadable" or "incomplete", and the reason, for a dump that may hide a fault.
std::string_view get_problem_kind(const triage::DumpRecord& dump);
std::string format_dump_problem(const triage::DumpRecord& dump);

}  // namespace gpucore
