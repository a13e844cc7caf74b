// The parts of the report's outline that have source files of their own.
#pragma once

#include "render/layout/report.hpp"

namespace gpucore {

// fault.cpp

/// The fields between the headline and the source. Those from a recording come first.
FieldList layout_fault_fields(const Fault& fault, const Report& report, const LayoutOptions& options);

LaneGrid layout_lanes(const Fault& fault);

// recording.cpp

/// Where the kernel was launched or captured.
void append_launch_fields(FieldList& fields, const Launch& launch, const LayoutOptions& options);

/// Where the buffer was allocated and freed, its earlier owners, and the source of an invalid index.
void append_allocation_fields(FieldList& fields, const Fault& fault, const LayoutOptions& options);

/// The allocation of each pointer argument.
void append_pointer_fields(FieldList& fields, const Fault& fault, const LayoutOptions& options);

/// The host stacks of the launch, the allocation and the free.
StackListing layout_recorded_stacks(const Fault& fault, const LayoutOptions& options);

// resident_threads.cpp

DocumentSection layout_thread_groups(const Report& report, const LayoutOptions& options);

Graph layout_wait_graph(const Hang& hang);

// host.cpp and host_stack.cpp

void append_host_sections(Document& document, const HostReport& host, SectionPriority priority,
                          const LayoutOptions& options);

/// Appends the thread's native and Python frames as one stack, innermost first.
void append_host_frames(StackListing& stack, const HostThread& thread, const HostReport& host, bool full_names);

}  // namespace gpucore
