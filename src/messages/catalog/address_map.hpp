// The noun phrases that describe what is at an address.
#pragma once

#include "messages/message.hpp"

namespace gpucore::messages {

inline constexpr Message<> device_memory{"region.device", DiagnosticKind::phrase, "mapped device memory"};
inline constexpr Message<> reserved_range{"region.reserved", DiagnosticKind::phrase,
                                          "a range that is reserved without host access, as device addresses are"};
inline constexpr Message<SymbolName> host_static_data{"region.host_static_data", DiagnosticKind::phrase,
                                                      "the static data of {0} on the host"};
inline constexpr Message<Count> host_thread_stack{"region.host_thread_stack", DiagnosticKind::phrase,
                                                  "the stack of host thread {0}"};
inline constexpr Message<> host_heap{"region.host_heap", DiagnosticKind::phrase, "the host's heap"};
inline constexpr Message<> host_stack{"region.host_stack", DiagnosticKind::phrase, "the host's stack"};
inline constexpr Message<> host_program_or_heap{"region.host_program_or_heap", DiagnosticKind::phrase,
                                                "the host's program or heap"};

}  // namespace gpucore::messages
