#include <fmt/core.h>

#include "api/term.hpp"
#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"
#include "sinter/closeness.hpp"
#include "sinter/numerical.hpp"
#include "sinter/random.hpp"
#include "sinter/searching.hpp"
#include "sinter/special.hpp"

namespace sinter::detail::dynamic {
namespace {

DType common_to(const TypedOperand& a, const TypedOperand& b) { return common_type(std::array{a.type, b.type}); }

Value choose_or_find(Handle condition, std::optional<TypedOperand> x1, std::optional<TypedOperand> x2) {
  if (!x1 && !x2) return nonzero(std::move(condition));
  if (!x1 || !x2) throw Error("where: give both x1 and x2, or neither");
  return where(common_to(*x1, *x2), std::move(condition), x1->settled(), x2->settled());
}

Handle clipped(RealArray x, std::optional<TypedOperand> low, std::optional<TypedOperand> high) {
  const OperandType own{type_of(x), true};
  const DType type = common_type(std::array{own, low ? low->type : own, high ? high->type : own});
  if (is_complex(type)) throw TypeError("clip: complex numbers have no order");
  std::array<Operand, 2> bounds{low ? low->settled() : Scalar(), high ? high->settled() : Scalar()};
  return clip(type, x, low ? &bounds[0] : nullptr, high ? &bounds[1] : nullptr);
}

Handle rounded(TypedOperand x, int decimals) {
  if (decimals == 0 || (decimals > 0 && !is_inexact(x.type.type))) return apply_typed(Opcode::round, {&x, 1});
  const Term array = x.operand.array ? x.settled().array : full(x.type.type, {}, x.operand.scalar);
  if (is_complex(array.type())) throw TypeError("round: complex numbers are rounded only to 0 decimals");
  return cast(round_to(array.as(to_quotient(array.type())), decimals), array.type());
}

Handle closeness(TypedOperand a, TypedOperand b, double rtol, double atol, bool equal_nan) {
  if (!a.operand.array) a.operand = full(common_to(a, b), {}, a.operand.scalar);
  return isclose(common_to(a, b), a.settled(), b.settled(), rtol, atol, equal_nan);
}

bool all_close(TypedOperand a, TypedOperand b, double rtol, double atol, bool equal_nan) {
  return wrap<bool>(Term(closeness(std::move(a), std::move(b), rtol, atol, equal_nan)).reduced(Reduction::all)).item();
}

template <int sign>
Handle is_infinity(RealArray x) {
  return Term(x).as(is_inexact(type_of(x)) ? type_of(x) : DType::f32) == sign * infinity;
}

template <Handle (*function)(Handle)>
Handle of_reals(RealArray x) {
  return function(x);
}

template <Handle (*function)(Handle)>
Handle of_floats(RealArray x) {
  return function(cast(x, is_float(type_of(x)) ? type_of(x) : DType::f64));
}

}  // namespace

Functions elementwise_functions() {
  return {
#define SINTER_OP(name, ...) {#name, Opcode::name},
#define SINTER_ALIAS(alias, name, arity) {#alias, Opcode::name},
#define SINTER_INTERNAL(...)
#include "sinter/detail/operations.def"
      {"where(condition, x1=None, x2=None)",
       "`x1` where the condition holds, and `x2` elsewhere. With neither, as `nonzero`.", choose_or_find},
      {"clip(x, min|a_min=None, max|a_max=None)", "Each element, brought within the bounds.", clipped},
      {"round(x, decimals=0)", "To so many decimal places. Ties go to the even neighbour.", rounded},
      {"real(x)", "The real parts.", real},
      {"imag(x)", "The imaginary parts: zeros, for a real array.", imag},
      {"conj(x)", "The complex conjugates.", conj},
      {"angle(x)", "The angles of complex numbers, in radians.", angle},
      {"fabs(x)", "The absolute values, as floats.",
       +[](RealArray x) -> Handle { return abs(Term(x).as(to_floating(type_of(x)))); }},
      {"heaviside(x1, x2)", "0 below zero, `x2` at zero, and 1 above.",
       +[](RealArray x, Operand at_zero) -> Handle {
         const Term values = Term(x).as(to_floating(type_of(x)));
         const Term middle = as_type(at_zero, values.type(), values.context(), "heaviside");
         return choose(values == 0, middle, choose(is_nan(values), values, (values > 0).as(values.type())));
       }},
      {"float_power(x1, x2)", "`pow`, in at least double precision.",
       +[](Handle x1, Handle x2) {
         const DType type = promote(promote(type_of(x1), type_of(x2)), DType::f64);
         return to_array(call("pow", {cast(std::move(x1), type), std::move(x2)}));
       }},
      {"modf(x)", "The fractional parts, and the whole ones.",
       +[](RealArray x) {
         const Term values = Term(x).as(to_floating(type_of(x)));
         const Term whole = map(Opcode::trunc, values);
         return std::vector<Handle>{copysign(choose(isinf(values), 0, values - whole), values), whole};
       }},
      {"isposinf(x)", "Where it is positive infinity.", is_infinity<1>},
      {"isneginf(x)", "Where it is negative infinity.", is_infinity<-1>},
      {"isclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False)", "Where `abs(a - b) <= atol + rtol * abs(b)`.",
       closeness},
      {"allclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False)", "Whether `isclose` holds throughout. It waits.",
       all_close},
      {"array_equal(a1, a2, equal_nan=False)", "Whether the shapes and all the elements are equal. It waits.",
       array_equal},
      {"nan_to_num(x, *, nan=0.0, posinf=None, neginf=None)",
       "With numbers for NaN and for the infinities: by default, 0 and the type's ends.", nan_to_num},
      {"erfinv(x)", "The inverse of `erf`.", of_reals<erfinv>},
      {"expit(x)", "`1 / (1 + exp(-x))`.", of_reals<expit>},
      {"sinc(x)", "`sin(pi x) / (pi x)`.", of_reals<sinc>},
      {"normal_cdf(x)", "The probability that a standard normal is below `x`.", of_floats<normal_cdf>},
      {"normal_quantile(p)", "The inverse of `normal_cdf`.", of_floats<normal_quantile>},
  };
}

}  // namespace sinter::detail::dynamic
