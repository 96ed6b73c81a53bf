// The derivative of each element-wise operation. At kinks and ties they are JAX's.

#include <cmath>
#include <numbers>

#include "api/derivatives/rules.hpp"
#include "base/user_function.hpp"
#include "sinter/opencl/functions.hpp"

namespace sinter::detail::derivatives {
namespace {

using std::numbers::inv_pi, std::numbers::ln10, std::numbers::ln2, std::numbers::pi;

/// By ten steps of its recurrence and then Stirling's series, reflected for negative numbers.
Term digamma(const Term& x) {
  const Term reflects = x < 0;
  Term at = choose(reflects, 1 - x, x);
  Term total = -choose(reflects, pi / Term(map(Opcode::tanpi, x)), 0);
  for (int step = 0; step < 10; ++step, at = at + 1) total = total - 1 / at;
  const Term small = 1 / (at * at);
  Term series = small * (1.0 / 12);
  for (const double term : {-691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12})
    series = (series + term) * small;
  return total + log(at) - 0.5 / at - series;
}

Term user_partial(const Site& site, size_t input) {
  const UserFunction& function = *site.op.as<ops::Map>().function;
  if (input >= function.partials.size() || function.partials[input] == nullptr)
    throw_no_derivative("an elementwise function by its parameter " + function.names[input] +
                        ", unless it is given one");
  std::vector<Operand> operands(site.inputs.begin(), site.inputs.end());
  return call_function(function.partials[input], operands);
}

/// The slope, where this input is chosen; and half of it at a tie.
Term if_chosen(const Term& t, const Term& wins, const Term& ties) { return choose(wins, t, choose(ties, t * 0.5, 0)); }

/// Null for an operation that is flat wherever it is continuous. With no default, a new operation must be listed.
Handle times_partial(const Site& site, size_t input, const Term& t) {
  const Opcode opcode = site.op.as<ops::Map>().opcode;
  const bool first = input == 0;
  const auto operand = [&](size_t i) { return Term(site.inputs[std::min(i, site.inputs.size() - 1)]); };
  const Term x = operand(0), y = operand(1), z = operand(2), own = operand(input), other = first ? y : x,
             result = site.result;
  const auto call = [](Opcode function, const Term& a) { return Term(map(function, a)); };
  switch (opcode) {
    case Opcode::add:
    case Opcode::positive:
    case Opcode::cast:
    case Opcode::fract: return t;
    case Opcode::subtract: return first ? t : -t;
    case Opcode::negative: return -t;
    case Opcode::multiply: return first ? t * y : x * t;
    case Opcode::divide: return first ? t / y : t * (-result / y);
    case Opcode::remainder: return first ? t : t * -floor_divide(x, y);
    case Opcode::fmod: return first ? t : t * -round((x - result) / y);
    case Opcode::square: return t * (2 * x);
    case Opcode::reciprocal: return t * -(result * result);
    case Opcode::pow:
    case Opcode::powr:
      return t * (first ? choose(y == 0, 0, y * Term(map(Opcode::pow, x, y - 1))) : result * log(choose(x == 0, 1, x)));
    case Opcode::sqrt: return t * (0.5 / result);
    case Opcode::rsqrt: return t * (-0.5 * result / x);
    case Opcode::cbrt: return t / (3 * result * result);
    case Opcode::hypot: return t * (own / choose(result == 0, 1, result));
    case Opcode::fma:
    case Opcode::mad: return input == 2 ? t : t * other;
    case Opcode::mix: return t * (first ? 1 - z : input == 1 ? z : y - x);
    case Opcode::smoothstep: {
      const Term along = minimum(maximum((z - x) / (y - x), 0), 1), steepness = 6 * along * (1 - along) / (y - x);
      return t * (first ? steepness * (along - 1) : input == 1 ? -steepness * along : steepness);
    }
    case Opcode::ldexp: return first ? map(Opcode::ldexp, t, y) : nullptr;
    case Opcode::degrees:
    case Opcode::radians: return call(opcode, t);

    case Opcode::where: return input == 1 ? choose(x, t, 0) : choose(x, 0, t);
    case Opcode::abs: return choose(x >= 0, t, -t);
    case Opcode::copysign:
      return first ? Handle(choose(call(Opcode::signbit, x) == call(Opcode::signbit, y), t, -t)) : nullptr;
    case Opcode::nextafter: return first ? Handle(t) : nullptr;
    case Opcode::maximum: return if_chosen(t, own > other, x == y);
    case Opcode::minimum: return if_chosen(t, own < other, x == y);
    case Opcode::fmax:
    case Opcode::fmin:
    case Opcode::maxmag:
    case Opcode::minmag: return if_chosen(t, own == result && x != y, x == y);
    case Opcode::fdim: return if_chosen(first ? t : -t, x > y, x == y);

    case Opcode::exp:
    case Opcode::builtin_exp: return t * result;
    case Opcode::expm1: return t * exp(x);
    case Opcode::exp2: return t * (result * ln2);
    case Opcode::exp10: return t * (result * ln10);
    case Opcode::log:
    case Opcode::builtin_log: return t / x;
    case Opcode::log1p: return t / (1 + x);
    case Opcode::log2: return t / (x * ln2);
    case Opcode::log10: return t / (x * ln10);
    case Opcode::logaddexp: return t * choose(x == y, 0.5, 1 / (1 + exp(other - own)));
    case Opcode::sin: return t * cos(x);
    case Opcode::cos: return t * -sin(x);
    case Opcode::tan: return t * (1 + result * result);
    case Opcode::sinpi: return t * (pi * cospi(x));
    case Opcode::cospi: return t * (-pi * sinpi(x));
    case Opcode::tanpi: return t * (pi * (1 + result * result));
    case Opcode::asin: return t / sqrt((1 - x) * (1 + x));
    case Opcode::acos: return t / -sqrt((1 - x) * (1 + x));
    case Opcode::atan: return t / (1 + x * x);
    case Opcode::atan2: return t * ((first ? y : -x) / (x * x + y * y));
    case Opcode::asinpi: return t * (inv_pi / sqrt((1 - x) * (1 + x)));
    case Opcode::acospi: return t * (-inv_pi / sqrt((1 - x) * (1 + x)));
    case Opcode::atanpi: return t * (inv_pi / (1 + x * x));
    case Opcode::atan2pi: return t * (inv_pi * (first ? y : -x) / (x * x + y * y));
    case Opcode::sinh: return t * cosh(x);
    case Opcode::cosh: return t * sinh(x);
    case Opcode::tanh: return t * ((1 - result) * (1 + result));
    case Opcode::asinh: return t / hypot(x, 1);
    case Opcode::acosh: return t / (sqrt(x - 1) * sqrt(x + 1));
    case Opcode::atanh: return t / ((1 - x) * (1 + x));
    case Opcode::erf: return t * (2 * std::numbers::inv_sqrtpi * exp(-x * x));
    case Opcode::erfc: return t * (-2 * std::numbers::inv_sqrtpi * exp(-x * x));
    case Opcode::lgamma: return t * digamma(x);
    case Opcode::tgamma: return t * (result * digamma(x));
    case Opcode::user: return t * user_partial(site, input);

    // Steps.
    case Opcode::floor_divide:
    case Opcode::sign:
    case Opcode::ceil:
    case Opcode::floor:
    case Opcode::trunc:
    case Opcode::round:
    case Opcode::step:
    case Opcode::logb:
    // Their results are masks or integers.
    case Opcode::equal:
    case Opcode::not_equal:
    case Opcode::less:
    case Opcode::less_equal:
    case Opcode::greater:
    case Opcode::greater_equal:
    case Opcode::isnan:
    case Opcode::isinf:
    case Opcode::isfinite:
    case Opcode::isnormal:
    case Opcode::signbit:
    case Opcode::logical_and:
    case Opcode::logical_or:
    case Opcode::logical_xor:
    case Opcode::logical_not:
    case Opcode::bitwise_and:
    case Opcode::bitwise_or:
    case Opcode::bitwise_xor:
    case Opcode::bitwise_invert:
    case Opcode::bitwise_left_shift:
    case Opcode::bitwise_right_shift:
    case Opcode::add_sat:
    case Opcode::sub_sat:
    case Opcode::hadd:
    case Opcode::rhadd:
    case Opcode::rotate:
    case Opcode::mul_hi:
    case Opcode::mad_hi:
    case Opcode::mad_sat:
    case Opcode::clz:
    case Opcode::ctz:
    case Opcode::popcount:
    case Opcode::bitselect: return nullptr;
  }
  throw_no_derivative("an unknown operation");
}

bool chooses(const Op& op) {
  return op.maps(Opcode::where) || op.maps(Opcode::maximum) || op.maps(Opcode::minimum) || op.maps(Opcode::fmax) ||
         op.maps(Opcode::fmin);
}

/// Whether zero times its derivative may be NaN. The terms of a matrix product are left as they are, to stay one.
bool may_spoil_zero(const Site& site) {
  const Op& op = site.op;
  if (op.maps(Opcode::multiply))
    return site.inputs[0]->op.size() == op.size() || site.inputs[1]->op.size() == op.size();
  return !chooses(op) && !op.maps(Opcode::add) && !op.maps(Opcode::subtract) && !op.maps(Opcode::negative) &&
         !op.maps(Opcode::positive) && !op.maps(Opcode::cast) && !op.maps(Opcode::abs);
}

}  // namespace

Slope through_map(const Site& site, size_t input, const Slope& slope) {
  const Term given = slope.value;
  Handle product = times_partial(site, input, given);
  // Only NaN is replaced, so that a slope which happens to be 0 keeps its own derivative.
  if (product && slope.is_masked && may_spoil_zero(site))
    product = choose(given == 0 && is_nan(Term(product)), 0, Term(product));
  return {std::move(product), slope.is_masked || chooses(site.op)};
}

}  // namespace sinter::detail::derivatives
