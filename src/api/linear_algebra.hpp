#pragma once

#include "api/term.hpp"

namespace sinter::detail {

/// The sum along an axis, in the terms' own type.
Term sum_of_products(const Term& products, int64_t axis);

/// The type in which to multiply and add for a result of `type`.
inline DType product_type(DType type) { return type == DType::f16 ? DType::f32 : type; }

}  // namespace sinter::detail
