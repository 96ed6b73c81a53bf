#pragma once

#include <optional>
#include <string_view>

#include "base/types.hpp"
#include "sinter/opencl/types.hpp"

namespace sinter::detail::opencl {

using detail::DataType;

/// A built-in scalar or vector type, by its name in OpenCL C.
std::optional<DataType> built_in_type(std::string_view name);

}  // namespace sinter::detail::opencl
