#pragma once

// A complex array is a pair of real ones. So its parts lie apart, as vectors like them, and the compiler needs to know
// nothing of it. Only copies to and from the host interleave them.

#include "api/record.hpp"

namespace sinter::detail {

/// 0 for the real part, and 1 for the imaginary one.
Handle part_of(const Handle& pair, size_t which);

/// The parts have one type, and broadcast against each other.
Handle make_pair(Handle real, Handle imag);

/// The parts' elements in turn, as `std::complex` lays them out, and the reverse.
Handle interleaved(const Handle& pair);
/// The array that the parts are taken from in turn, if that is all that they are; else null.
Handle interleaved_source(const Handle& pair);
/// The same elements, in any shape. Parts that are stored give their place to them, and so are interleaved only once.
Handle keep_interleaved(const Handle& pair);
Handle from_interleaved(const Handle& parts, const Shape& shape);

/// An element-wise operation, with the special values of C's Annex G.
Handle complex_map(Opcode opcode, const Handle& a, const Handle& b);

}  // namespace sinter::detail
