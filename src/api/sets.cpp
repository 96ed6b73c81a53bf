#include "sinter/sets.hpp"

#include "api/primitives.hpp"
#include "api/searching.hpp"

namespace sinter::detail {
namespace {

/// Up to this size, comparing with each element of a set beats sorting it.
constexpr int64_t max_compared_set = 32;

}  // namespace

Distinct distinct(Handle array, bool with_places, bool with_counts, bool equal_nan) {
  const Shape shape = array->op.shape;
  const Term flat = Term(std::move(array)).flat();
  const int64_t size = flat.size();
  if (size == 0)
    return {flat, flat.range(0).as(DType::i64), filled(flat.context(), DType::i64, shape, 0),
            flat.range(0).as(DType::i64)};

  const std::optional<Term> order = with_places ? std::optional(sort_order(flat)) : std::nullopt;
  const Term ordered = order ? gather(flat, 0, *order) : sorted(flat);
  const Term earlier = ordered.along(0, slice(none, -1));
  Term differs = ordered.along(0, slice(1, none)) != earlier;
  if (equal_nan) differs = differs && !is_nan(earlier);
  const Compactor firsts(joined({differs.filled({1}, true), differs}, 0));

  Distinct found{firsts(ordered), {}, {}, {}};
  if (with_counts) {
    const Term starts = firsts.places();
    found.counts = (joined({starts.along(0, slice(1, none)), starts.filled({1}, size)}, 0) - starts).as(DType::i64);
  }
  if (order) {
    found.indices = firsts(*order).as(DType::i64);
    const Term numbers = (scan(Combiner::sum, firsts.mask.as(DType::i32), 0) - 1).as(DType::i64);
    found.inverse = scatter(Combiner::any, numbers.filled(shape, 0), *order, numbers.reshaped({1, size, 1}));
  }
  return found;
}

Handle distinct_along(Handle array, int64_t axis) {
  const Term whole = std::move(array);
  const size_t along = resolve_axis(axis, whole.rank(), "unique", whole.shape());
  const int64_t count = whole.shape()[along];
  if (count < 2 || whole.size() == 0) return whole.along(along, slice(1));
  const Term rows = whole.moved(along, 0).reshaped({count, -1});
  // By each column in turn, the last first.
  Term order = sort_order(rows.along(1, -1));
  for (int64_t column = rows.extent(-1) - 1; column-- > 0;)
    order = gather(order, 0, sort_order(gather(rows.along(1, column), 0, order)));
  const Term ordered = gather(rows, 0, order);
  const Term differs =
      (ordered.along(0, slice(1, none)) != ordered.along(0, slice(none, -1))).reduced(Reduction::any, 1);
  return gather(whole, along, Compactor(joined({differs.filled({1}, true), differs}, 0))(order));
}

Handle isin(DType type, Operand elements, Operand set) {
  if (!elements.array || !set.array) {
    const Term array = set.array ? set.array : elements.array;
    const Neighbour near = neighbour_of(set.array ? elements.scalar : set.scalar, array);
    const Term equal =
        near.side == 0 ? array == near.value : Term(filled(array.context(), DType::boolean, array.shape(), 0));
    return set.array ? equal.reduced(Reduction::any) : equal;
  }
  if (size_of(set.array) <= max_compared_set && shape_of(elements.array).size() < max_rank) {
    std::array<Operand, 2> operands{Handle(Term(elements.array).extended(1)), Handle(Term(set.array).flat())};
    return Term(apply(Opcode::equal, type, operands)).reduced(Reduction::any, -1);
  }
  if (size_of(set.array) == 0) return filled(set.array->context, DType::boolean, shape_of(elements.array), 0);
  Term wanted = std::move(elements.array);
  Term members = Term(std::move(set.array)).flat();
  // No type holds both int64 and uint64. Their bits can be searched instead, where the sign bit is clear.
  const bool across_signs = is_integer(wanted.type()) && is_integer(members.type()) && !is_integer(type);
  wanted = wanted.as(across_signs ? DType::i64 : type);
  members = sorted(members.as(wanted.type()));
  const Term found = gather(members, 0, rank_among(members, wanted, Side::left)) == wanted;
  return across_signs ? found && wanted >= 0 : found;
}

}  // namespace sinter::detail
