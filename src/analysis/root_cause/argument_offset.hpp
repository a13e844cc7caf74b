// Describes an address as an offset from a pointer argument.
#pragma once

#include "analysis/attribution/access_context.hpp"

namespace gpucore {

/// The argument whose value is `base`, preferring the one at `bank_offset`. Null if there is none, or if nothing
/// selects one of several null pointers.
const PointerArgument* find_argument(const AccessContext& context, std::optional<Address> base,
                                     std::optional<std::uint64_t> bank_offset);

/// The argument that the address of `lane` was computed from.
const PointerArgument* find_argument(const AccessContext& context, const LaneAccess& lane);

/// The nearest argument at or below `address` that can point into the same buffer. Null if there is none.
const PointerArgument* find_argument_below(const AccessContext& context, Address address);

/// "out[17179869184]", or "arg1 + 640 bytes" if the element type is unknown.
Diagnostic describe_offset(const PointerArgument& argument, Address address);

}  // namespace gpucore
