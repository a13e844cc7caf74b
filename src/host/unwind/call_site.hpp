// Reads the instruction before a supposed return address, to see whether it is a call, and of what.
#pragma once

#include "host/process_image.hpp"

namespace gpucore::host {

struct CallSite {
  enum class Kind { code_not_at_hand, not_a_call, call };

  Kind kind = Kind::code_not_at_hand;
  std::optional<Address> target;  ///< Followed through the linkage tables. Unset for a call through a register.
};

CallSite call_site_before(const ProcessImage& image, Address return_address);

}  // namespace gpucore::host
