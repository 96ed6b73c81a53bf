#pragma once

#include <functional>

#include "api/record.hpp"

namespace sinter::detail {

/// Calls `action` with the real arrays on each device in turn. Empty ones need no work, and are left out.
void for_each_device(std::span<const Handle* const> arrays,
                     const std::function<void(std::span<const Handle* const>)>& action);

/// Evaluates the array, unless its elements lie in order in some buffer already.
void bring_into_memory(const Handle& array);

}  // namespace sinter::detail
