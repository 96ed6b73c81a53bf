#include "api/complex_products.hpp"

#include "api/complex.hpp"

namespace sinter::detail {
namespace {

Term times_power_of_two(const Term& z, const Term& exponent) {
  return make_pair(map(Opcode::ldexp, part_of(z, 0), exponent), map(Opcode::ldexp, part_of(z, 1), exponent));
}

/// Numbers with their exponents apart, so that a product of some factors cannot overflow where that of all does not.
struct Scaled {
  static Scaled of(const Term& z) {
    const Term size = map(Opcode::logb, maximum(abs(Term(part_of(z, 0))), abs(Term(part_of(z, 1)))));
    const Term exponent = choose(isfinite(size), size, 0);
    return {times_power_of_two(z, -exponent), exponent};
  }

  Scaled along(size_t axis, const slice& part) const {
    return {near_one.along(axis, part), exponent.along(axis, part)};
  }
  Scaled followed_by(const Scaled& more, size_t axis) const {
    return {joined({near_one, more.near_one}, axis), joined({exponent, more.exponent}, axis)};
  }
  Scaled operator*(const Scaled& other) const {
    const Scaled product = of(near_one * other.near_one);
    return {product.near_one, product.exponent + exponent + other.exponent};
  }
  Term value() const { return times_power_of_two(near_one, exponent); }

  Term near_one, exponent;
};

}  // namespace

Term complex_product(const Term& factors) {
  const size_t last = factors.rank() - 1;
  if (factors.shape()[last] == 1) return factors;
  Scaled rest = Scaled::of(factors);
  for (int64_t count = factors.shape()[last]; count > 1; count -= count / 2) {
    const Scaled products = rest.along(last, slice(count / 2)) * rest.along(last, slice(count / 2, count / 2 * 2));
    rest = count % 2 == 0 ? products : products.followed_by(rest.along(last, slice(-1, none)), last);
  }
  return rest.value();
}

Term complex_running_product(const Term& factors, size_t axis) {
  Scaled running = Scaled::of(factors);
  for (int64_t reach = 1; reach < factors.shape()[axis]; reach *= 2) {
    const Scaled later = running.along(axis, slice(none, -reach)) * running.along(axis, slice(reach, none));
    running = running.along(axis, slice(reach)).followed_by(later, axis);
  }
  return running.value();
}

}  // namespace sinter::detail
