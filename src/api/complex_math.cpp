// Functions of complex numbers, in terms of their parts. The inverse functions follow Kahan's "Branch Cuts for Complex
// Elementary Functions", so the sign of a zero chooses the side of a cut.

#include <cmath>
#include <numbers>

#include "api/complex.hpp"
#include "api/term.hpp"

namespace sinter::detail {
namespace {

using std::numbers::ln2, std::numbers::pi;

struct Parts {
  Term x, y;

  /// The limit that suits the type.
  double limit(double for_float, double for_double) const { return x.type() == DType::f32 ? for_float : for_double; }
  Term larger() const { return maximum(abs(x), abs(y)); }
  /// So large that 1 beside its square is lost.
  Term is_far() const { return larger() > limit(0x1p24, 0x1p53) || isinf(x) || isinf(y); }
  Parts swapped() const { return {y, x}; }
  Parts times_i() const { return {-y, x}; }
  Parts over_i() const { return {y, -x}; }
  Parts scaled(const Term::Side& factor) const { return {x * factor, y * factor}; }
};

Parts either(const Term& condition, const Parts& a, const Parts& b) {
  return {choose(condition, a.x, b.x), choose(condition, a.y, b.y)};
}

Parts product(const Parts& a, const Parts& b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

/// Smith's method, which does not overflow where the quotient does not.
Parts quotient(const Parts& a, const Parts& b) {
  const Term flat = abs(b.x) >= abs(b.y);
  const auto [large, small] = either(flat, b, b.swapped());
  const Term ratio = small / large;
  const Parts top = either(flat, {a.x + a.y * ratio, a.y - a.x * ratio}, {a.x * ratio + a.y, a.y * ratio - a.x});
  return either(flat && large == 0, a, top).scaled(1 / choose(flat && large == 0, 0, large + small * ratio));
}

Parts inverse(const Parts& z) {
  const Term flat = abs(z.x) >= abs(z.y);
  const auto [large, small] = either(flat, z, z.swapped());
  const Term ratio = small / large;
  const Term divisor = large + small * ratio;
  return {choose(flat, 1, ratio) / divisor, -choose(flat, ratio, 1) / divisor};
}

/// A power of four that keeps the modulus from overflowing, and from losing digits as a subnormal.
Term safe_scale(const Parts& z) {
  const Term size = z.larger();
  return choose(size > z.limit(0x1p124, 0x1p1020), 0.25,
                choose(size < z.limit(0x1p-120, 0x1p-1000), z.x.filled({}, 0x1p60), 1));
}

Parts direction(const Parts& z) {
  const Term size = hypot(z.x, z.y);
  const Term axial = isinf(z.x) != isinf(z.y);
  const auto unit = [&](const Term& part) {
    return choose(axial, choose(isinf(part), copysign(1, part), 0),
                  choose(isinf(z.x), NAN, choose(size == 0, 0, part / size)));
  };
  return {unit(z.x), unit(z.y)};
}

Parts square_root(const Parts& z) {
  const Term scale = safe_scale(z);
  const Parts near = z.scaled(scale);
  const Term large = sqrt((abs(near.x) + hypot(near.x, near.y)) * 0.5) / sqrt(scale);
  const Term small = choose(large == 0, 0, abs(z.y) / (2 * large));
  const Parts root = either(z.x >= 0, {large, small}, {small, large});
  return {choose(isinf(z.y), INFINITY, root.x), copysign(choose(isinf(z.y), INFINITY, root.y), z.y)};
}

Term log_modulus(const Parts& z) {
  const Term scale = safe_scale(z);
  const Term modulus = hypot(z.x * scale, z.y * scale);
  const Term large = z.larger();
  const Term small = minimum(abs(z.x), abs(z.y));
  const Term near_one = log1p((large - 1) * (large + 1) + small * small) * 0.5;
  return choose(modulus > 0.7 && modulus < 1.7, near_one, log(modulus) - log(scale));
}

Parts logarithm(const Parts& z) { return {log_modulus(z), atan2(z.y, z.x)}; }

Parts logarithm_of_successor(const Parts& z) {
  const Parts next{z.x + 1, z.y};
  return {choose(z.larger() < 0.5, log1p(z.x * (z.x + 2) + z.y * z.y) * 0.5, log_modulus(next)), atan2(z.y, next.x)};
}

/// e^x may overflow where its product with a sine does not, so it is then applied in two halves.
Term is_steep(const Parts& z, const Term& x) { return x > z.limit(80, 700); }

Parts exponential(const Parts& z) {
  const Term steep = is_steep(z, z.x);
  const Term factor = exp(choose(steep, z.x * 0.5, z.x));
  const Parts value = Parts{cos(z.y), sin(z.y)}.scaled(factor).scaled(choose(steep, factor, 1));
  const Term lost = isinf(z.x) && !isfinite(z.y);
  return {choose(lost, factor, value.x), choose(z.y == 0 || (lost && z.x < 0), copysign(0, z.y), value.y)};
}

Parts exponential_less_one(const Parts& z) {
  const Term half_sine = sin(z.y * 0.5);
  const Parts far = exponential(z);
  return {choose(abs(z.x) < 1, expm1(z.x) * cos(z.y) - 2 * half_sine * half_sine, far.x - 1), far.y};
}

/// sinh(z) if `odd`, else cosh(z).
Parts hyperbolic(const Parts& z, bool odd) {
  const Term steep = is_steep(z, abs(z.x));
  const Term root = choose(steep, exp(abs(z.x) * 0.5), 1);
  const Term even_part = choose(steep, root * 0.5, cosh(z.x));
  const Term odd_part = choose(steep, copysign(even_part, z.x), sinh(z.x));
  const Parts value =
      Parts{(odd ? odd_part : even_part) * cos(z.y), (odd ? even_part : odd_part) * sin(z.y)}.scaled(root);
  // A factor that is exactly 0 keeps the product 0, whatever the other is.
  const Term lost = !isfinite(z.y);
  const Term x = choose(lost && (odd ? isinf(z.x) || z.x == 0 : isinf(z.x)), abs(z.x), value.x);
  const Term zero = odd ? z.y : z.y * copysign(1, z.x);
  return {x, choose(z.y == 0, zero, odd ? value.y : choose(lost && z.x == 0, 0, value.y))};
}

Parts hyperbolic_tangent(const Parts& z) {
  const Term slope = tan(z.y);
  const Term secant_squared = 1 + slope * slope;
  const Term sine = sinh(z.x);
  const Term divisor = 1 + secant_squared * sine * sine;
  const Parts near{secant_squared * sqrt(1 + sine * sine) * sine / divisor, slope / divisor};
  const Parts far{copysign(1, z.x), 4 * slope / secant_squared * exp(-2 * abs(z.x))};
  const Term lost = !isfinite(z.y);
  const Parts value = either(abs(z.x) > z.limit(11, 22) && (!lost || isinf(z.x)), far, near);
  return {choose(z.x == 0, z.x, value.x), choose(z.y == 0 || (lost && isinf(z.x)), copysign(0, z.y), value.y)};
}

/// acos(z) if `cosine`, else asin(z).
Parts arc(const Parts& z, bool cosine) {
  const Parts below = square_root({1 - z.x, -z.y});
  const Parts above = square_root({1 + z.x, z.y});
  const Term far = z.is_far();
  const Term height = copysign(choose(far, log_modulus(z) + ln2, asinh(below.x * above.y - below.y * above.x)), z.y);
  if (cosine)
    return {choose(z.x == 0, pi / 2, choose(far, atan2(abs(z.y), z.x), 2 * atan2(below.x, above.x))), -height};
  return {choose(z.x == 0, z.x, atan2(z.x, choose(far, abs(z.y), below.x * above.x - below.y * above.y))), height};
}

Parts area_tangent(const Parts& z) {
  const Term size = abs(z.x);
  const Term gap = 1 - size;
  const Term beside_pole = gap == 0 && abs(z.y) < z.limit(0x1p-24, 0x1p-53);
  const Term near = choose(beside_pole, (ln2 - log(abs(z.y))) * 0.5, log1p(4 * size / (gap * gap + z.y * z.y)) * 0.25);
  const Term modulus = hypot(z.x, z.y);
  const Term far = z.is_far();
  const Term x = choose(isinf(modulus) || z.x == 0, 0, choose(far, size / modulus / modulus, near));
  const Term y = choose(far && !is_nan(z.y), copysign(pi / 2, z.y), atan2(2 * z.y, gap * (1 + size) - z.y * z.y) * 0.5);
  return {copysign(x, z.x), y};
}

Parts power(const Parts& base, const Parts& exponent) {
  const Term at_zero = choose(exponent.x > 0, 0, exponent.x.filled({}, NAN));
  const Parts value =
      either(base.x == 0 && base.y == 0, {at_zero, at_zero}, exponential(product(exponent, logarithm(base))));
  const Term trivial = exponent.x == 0 && exponent.y == 0;
  return {choose(trivial, 1, value.x), choose(trivial, 0, value.y)};
}

Parts complex_result(Opcode opcode, const Parts& a, const Parts& b) {
  switch (opcode) {
    case Opcode::add: return {a.x + b.x, a.y + b.y};
    case Opcode::subtract: return {a.x - b.x, a.y - b.y};
    case Opcode::multiply:
    case Opcode::square: return product(a, b);
    case Opcode::divide: return quotient(a, b);
    case Opcode::reciprocal: return inverse(a);
    case Opcode::pow: return power(a, b);
    case Opcode::sign: return direction(a);
    case Opcode::sqrt: return square_root(a);
    case Opcode::exp: return exponential(a);
    case Opcode::expm1: return exponential_less_one(a);
    case Opcode::log: return logarithm(a);
    case Opcode::log1p: return logarithm_of_successor(a);
    case Opcode::log2: return logarithm(a).scaled(std::numbers::log2e);
    case Opcode::log10: return logarithm(a).scaled(std::numbers::log10e);
    case Opcode::sinh: return hyperbolic(a, true);
    case Opcode::cosh: return hyperbolic(a, false);
    case Opcode::tanh: return hyperbolic_tangent(a);
    case Opcode::sin: return hyperbolic(a.times_i(), true).over_i();
    case Opcode::cos: return hyperbolic(a.times_i(), false);
    case Opcode::tan: return hyperbolic_tangent(a.times_i()).over_i();
    case Opcode::asin: return arc(a, false);
    case Opcode::acos: return arc(a, true);
    case Opcode::atan: return area_tangent(a.swapped()).swapped();
    case Opcode::asinh: return arc(a.swapped(), false).swapped();
    case Opcode::atanh: return area_tangent(a);
    case Opcode::acosh: {
      const Parts angle = arc(a, true);
      return {abs(angle.y), copysign(angle.x, a.y)};
    }
    default: return {map(opcode, a.x), map(opcode, a.y)};
  }
}

}  // namespace

Handle complex_map(Opcode opcode, const Handle& a, const Handle& b) {
  const Parts left{part_of(a, 0), part_of(a, 1)};
  const Parts right = b ? Parts{part_of(b, 0), part_of(b, 1)} : left;
  switch (opcode) {
    case Opcode::abs: return hypot(left.x, left.y);
    case Opcode::equal: return left.x == right.x && left.y == right.y;
    case Opcode::not_equal: return left.x != right.x || left.y != right.y;
    case Opcode::isnan: return is_nan(left.x) || is_nan(left.y);
    case Opcode::isinf: return isinf(left.x) || isinf(left.y);
    case Opcode::isfinite: return isfinite(left.x) && isfinite(left.y);
    default: {
      const Parts result = complex_result(opcode, left, right);
      return make_pair(result.x, result.y);
    }
  }
}

}  // namespace sinter::detail
