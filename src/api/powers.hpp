#pragma once

// Powers by multiplication and square roots. They are many times as fast as by logarithms, and exact where they can be.

#include "api/term.hpp"

namespace sinter::detail {

/// Nothing, unless the exponent is small, and is whole or half.
Handle small_power(const Handle& base, double exponent);

/// Of complex arrays: `general`, but where the exponent is small and whole.
Term with_whole_powers(const Term& base, const Term& exponent, const Term& general);

}  // namespace sinter::detail
