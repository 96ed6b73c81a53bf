#pragma once

// An array's elements as bytes on the host.

#include <string>
#include <vector>

#include "base/types.hpp"
#include "sinter/detail/untyped.hpp"

namespace sinter::detail {

/// `prefix`, and then `count` zeros. Throws OutOfMemory.
std::string host_bytes(int64_t count, std::string prefix = {});

/// Evaluates the array, and returns `prefix` followed by its elements.
std::string download_bytes(const Handle& array, std::string prefix = {});
Handle upload_to(const Device& device, DType type, const void* elements, const Shape& shape);
/// Numbers that the host has worked out, as floats or doubles.
Handle upload_reals(const Device& device, DType type, const std::vector<double>& values, const Shape& shape);

}  // namespace sinter::detail
