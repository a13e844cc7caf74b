// NVIDIA's disassembler, for the text of the instructions that our tables lack. No analysis depends on it.
#pragma once

#include <map>
#include <set>
#include <string>

#include "gpucore/basics.hpp"

namespace gpucore::sass {

/// The text of the instructions at `requested`, which lie in `code`, which starts at `start`. It lacks those that
/// nvdisasm refuses, and is empty if nvdisasm is not on PATH or does not know the architecture.
std::map<Address, std::string> ask_nvdisasm(Bytes code, unsigned architecture, Address start,
                                            std::set<Address> requested);

}  // namespace gpucore::sass
