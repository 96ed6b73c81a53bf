// Functions that are a line or two of others.

#include "api/term.hpp"
#include "sinter/closeness.hpp"
#include "sinter/linear_algebra.hpp"
#include "sinter/numerical.hpp"
#include "sinter/statistics.hpp"

namespace sinter::detail {
namespace {

/// Unlike a term's operator, it keeps the operation's rules.
Term applied(Opcode opcode, Handle a, Handle b) {
  const DType working = working_type(opcode, std::array<OperandType, 2>{{{a->op.type, true}, {b->op.type, true}}});
  std::array<Operand, 2> operands{std::move(a), std::move(b)};
  return apply(opcode, working, operands);
}

}  // namespace

Handle angle(const Handle& array) { return applied(Opcode::atan2, imag(array), real(array)); }

Handle inner(Handle a, Handle b) {
  if (shape_of(a).empty() || shape_of(b).empty()) return dot(std::move(a), std::move(b));
  return tensordot(std::move(a), std::move(b), -1, -1);
}

Handle outer(Handle a, Handle b) {
  const Term column = Term(std::move(a)).flat().along(1, newaxis);
  return column * Term(std::move(b)).flat();
}

Handle correlate(Handle a, Handle b, Overlap overlap) {
  // With the longer one second, NumPy leans the other way.
  if (size_of(b) > size_of(a)) return flip(convolve(conj(std::move(b)), flip(std::move(a), none), overlap), none);
  return convolve(std::move(a), conj(flip(std::move(b), none)), overlap);
}

Handle ptp(const Handle& array, const Axes& axes, KeepDims keep) {
  const Term largest = reduce(Reduction::max, array, axes, keep);
  return largest - Term(reduce(Reduction::min, array, axes, keep));
}

bool array_equal(const Handle& a, const Handle& b, bool equal_nan) {
  if (shape_of(a) != shape_of(b)) return false;
  const Term equal = applied(Opcode::equal, a, b);
  const Term same = equal_nan ? equal || (is_nan(Term(a)) && is_nan(Term(b))) : equal;
  return wrap<bool>(same.reduced(Reduction::all)).item();
}

Handle logspace(DType type, double start, double stop, int64_t count, bool endpoint, double base) {
  return Term::call(Opcode::pow, base, Term(linspace(type, start, stop, count, endpoint)));
}

}  // namespace sinter::detail
