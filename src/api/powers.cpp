#include "api/powers.hpp"

#include <fmt/core.h>

#include <cmath>

#include "api/complex.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

/// NumPy multiplies complex numbers for the exponents below this.
constexpr int complex_exponent_end = 100;

Term square(const Term& x) { return map(Opcode::square, x); }

/// For an exponent of 1.5, 2 or 3, or 0.5: the power over the base, and the base. The magnitudes make the halves right
/// for -0 and minus infinity too.
std::pair<Term, Term> two_factors(const Term& x, double exponent) {
  if (exponent >= 2) return {exponent == 2 ? x : square(x), x};
  return {abs(sqrt(choose(isinf(x), abs(x), x))), abs(x)};
}

Handle real_power(const Term& x, double exponent) {
  const double size = std::abs(exponent);
  if (exponent == 1) return x;
  if (exponent == -1) return map(Opcode::reciprocal, x);
  if (exponent == 2 || exponent == 4) return exponent == 2 ? square(x) : square(square(x));
  if (exponent == 0.5) return sqrt(x);  // as NumPy does
  if (size != 2 && size != 3 && !(is_float(x.type()) && (size == 0.5 || size == 1.5))) return nullptr;
  const auto [rest, last] = two_factors(x, size);
  if (size == 0.5) return map(Opcode::reciprocal, rest);
  if (exponent > 0) return rest * last;
  // The power may overflow where its reciprocal is subnormal, or the reverse, so both sides of the quotient are scaled.
  const auto constant = [&](double value) {
    return Term(constant_node(x.context(), x.type(), bits_of_real(x.type(), value)));
  };
  const Term scale = choose(abs(x) > 1, constant(0x1p-64), constant(0x1p64));
  return scale / (rest * (last * scale));
}

/// The reciprocal of what has overflowed is 0, whatever its parts have become.
Term inverse_of_power(const Term& base, const Term& power) {
  return choose(isfinite(base) && !isfinite(power), 0, Term(map(Opcode::reciprocal, power)));
}

Handle complex_power(const Term& z, double exponent) {
  if (exponent == 0.5) return sqrt(z);
  if (exponent == 0 || exponent != std::trunc(exponent) || std::abs(exponent) >= complex_exponent_end) return nullptr;
  std::optional<Term> power;
  Term factor = z;
  for (auto bits = static_cast<int>(std::abs(exponent)); bits > 0; bits /= 2) {
    if (bits % 2 != 0) power = power ? *power * factor : factor;
    if (bits > 1) factor = square(factor);
  }
  return exponent == -1 ? Term(map(Opcode::reciprocal, z)) : exponent < 0 ? inverse_of_power(z, *power) : *power;
}

}  // namespace

Handle small_power(const Handle& base, double exponent) {
  const DType type = base->op.type;
  if (exponent < 0 && !is_inexact(type))
    throw Error(fmt::format("pow: integers cannot be raised to the negative power {}", exponent));
  return is_complex(type) ? complex_power(base, exponent) : real_power(base, exponent);
}

Term with_whole_powers(const Term& base, const Term& exponent, const Term& general) {
  const Term count = part_of(exponent, 0);
  const Term bits = abs(count).as(DType::i32);
  Term power = base.filled({}, 1);
  Term factor = base;
  for (int bit = 1; bit < complex_exponent_end; bit *= 2) {
    power = choose(Term::call(Opcode::bitwise_and, bits, bit) != 0, power * factor, power);
    factor = square(factor);
  }
  const Term is_small_and_whole =
      Term(part_of(exponent, 1)) == 0 && count == floor(count) && abs(count) < complex_exponent_end;
  return choose(is_small_and_whole && isfinite(base) && base != 0,
                choose(count < 0, inverse_of_power(base, power), power), general);
}

}  // namespace sinter::detail
