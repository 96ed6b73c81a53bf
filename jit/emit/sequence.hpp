#pragma once

// The source of a kernel that runs others in turn, in one group, as a table tells it.
//
// An entry of the table is a word with the kernel's number and, in its upper half, its count of groups; and then a
// word for each of its arguments. That for a buffer has a slot in its lowest byte, and above it an offset in bytes.

#include <vector>

#include "ir/plan.hpp"

namespace sinter::jit {

/// The kernel's arguments are this many buffers, the table, the first word to read, and the count of entries.
inline constexpr std::size_t sequence_slots = 16;

/// Each has its `text`, and they have one size of group.
Source source_of_sequence(const std::vector<const Kernel*>& kernels, const Target& target);

}  // namespace sinter::jit
