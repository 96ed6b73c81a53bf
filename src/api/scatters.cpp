// Writes through indices, in forms that give the same bits on every run.

#include <bit>
#include <cmath>

#include "api/complex.hpp"
#include "api/derivatives/marks.hpp"
#include "api/primitives.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

Term record_scatter(Combiner combiner, const Term& base, const Term& places, const Term& values) {
  graph::Inputs inputs{nullptr, places.extended(1).broadcast(values.shape()), values};
  // The compiler makes this copy only if the base's own memory cannot be taken over. Nothing else may hold it.
  inputs.all()[0] = copy_of(base);
  return record({ops::Scatter{combiner}, base.type(), base.shape()}, std::move(inputs));
}

int64_t middle_extent(const Term& base, const Term& values) {
  return base.size() / (values.shape()[0] * values.shape()[2]);
}

/// The places, with -1 for each that is named again later.
Term last_mentions(const Term& places, int64_t extent) {
  const Term turns = places.range(places.size());
  const Term latest = record_scatter(Combiner::max, turns.filled({extent}, 0), places, turns.reshaped({1, -1, 1}));
  return choose(gather(latest, 0, places) == turns, places, -1);
}

/// Floats would add atomically in another order on each run, and so to other bits. Integers do not. So each place first
/// learns the largest exponent among its values, which are then added as fixed-point numbers on that scale.
Term scatter_float_sums(const Term& base, const Term& places, const Term& values) {
  constexpr int bias = 1100;  // makes every exponent positive
  constexpr int not_finite = 2 * bias + 100;
  const DType type = values.type();
  const auto per_place = [&](Combiner combiner, const Term& terms) {
    return record_scatter(combiner, terms.filled(base.shape(), 0), places, terms);
  };
  const Term exponents = (maximum(Term(map(Opcode::logb, values)), 1 - bias) + bias).as(DType::i32);
  const Term largest = per_place(Combiner::max, choose(isfinite(values), exponents, not_finite));
  const Term own_largest = gather(largest.reshaped({values.shape()[0], -1, values.shape()[2]}), 1, places);

  // A term leaves room for the sum of all. Where that leaves it too few bits, its remainder goes into a second word.
  const int64_t bits = 62 - static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(places.size() - 1)));
  const auto shifted = [&](const Term& term, const Term& shift) {
    return Term(map(Opcode::ldexp, term, shift.as(type)));
  };
  const Term scaled = shifted(values, bits + bias - own_largest);
  const Term whole = map(Opcode::round, scaled);
  // Where a value is not finite, the word's halves count the infinities of each sign instead. NaN counts as both.
  const Term infinities =
      (!(values < infinity)).as(DType::i64) + (!(values > -infinity)).as(DType::i64) * (int64_t{1} << 32);
  const Term words = per_place(Combiner::sum, choose(own_largest == not_finite, infinities, whole.as(DType::i64)));
  Term total = words.as(type);
  if (type == DType::f64 || bits < 36) {
    const Term rest = map(Opcode::round, (scaled - whole) * std::ldexp(1.0, static_cast<int>(bits)));
    total = total + per_place(Combiner::sum, rest.as(DType::i64)).as(type) * std::ldexp(1.0, static_cast<int>(-bits));
  }
  const Term infinite =
      choose(words.as(DType::u32) == 0, -infinity, choose(words < int64_t{1} << 32, infinity, total.filled({}, NAN)));
  return choose(largest == 0, base,
                base + choose(largest == not_finite, infinite, shifted(total, largest - (bits + bias))));
}

Term scatter_for_device(Combiner combiner, const Term& base, const Term& places, const Term& values) {
  if (values.size() == 0 || base.size() == 0) return base;
  const DType type = base.type();
  if (is_complex(type)) {
    const auto part = [&](size_t which) {
      return scatter(combiner, part_of(base, which), places, part_of(values, which));
    };
    return make_pair(part(0), part(1));
  }
  if (combiner == Combiner::sum && size_of(type) < 4) {
    const DType wide = type == DType::f16 ? DType::f32 : DType::i32;
    return scatter(combiner, base.as(wide), places, values.as(wide)).as(type);
  }
  const Target& target = base.context().target();
  if (target.gpu_schedules && places.size() > INT32_MAX)
    throw ShapeError("a GPU writes through at most 2^31 - 1 indices at once");
  if (target.gpu_schedules && places.size() > 1 && combiner == Combiner::last)  // a GPU writes in no order
    return record_scatter(Combiner::any, base, last_mentions(places, middle_extent(base, values)), values);
  if (target.gpu_schedules && combiner == Combiner::sum && is_float(type))
    return scatter_float_sums(base, places, values);
  return record_scatter(target.gpu_schedules && combiner == Combiner::last ? Combiner::any : combiner, base, places,
                        values);
}

Term scatter_extremes_for_device(Reduction reduction, const Term& base, const Term& places, const Term& values) {
  const bool largest = reduction == Reduction::max;
  const DType type = base.type();
  if (values.size() == 0 || base.size() == 0) return base;
  if (size_of(type) < 4) {
    const DType wide = type == DType::f16 ? DType::f32 : DType::i32;
    return scatter_extremes(reduction, base.as(wide), places, values.as(wide)).as(type);
  }
  const auto reversed = [&](const Term& term) -> Term {
    return map(is_float(type) ? Opcode::negative : Opcode::bitwise_invert, term);
  };
  if (!largest) return reversed(scatter_extremes(Reduction::max, reversed(base), places, reversed(values)));
  if (!base.context().target().gpu_schedules) return record_scatter(Combiner::max, base, places, values);
  if (is_integer(type) && size_of(type) == 4) {
    const Term keys = record_scatter(Combiner::max, ordered_bits(base), places, ordered_bits(values));
    return (keys - ordered_bits(base.filled({}, 0))).as(type);
  }

  // A GPU's atomics compare words. So each place learns its largest key a word at a time, and then one value that has
  // it.
  const auto word_of = [](const Term& key, int shift) {
    return Term(map(Opcode::bitwise_right_shift, key, key.filled({}, shift))).as(DType::u32);
  };
  const Term keys = ordered_bits(values);
  Term wins = keys.filled({}, 1).as(DType::boolean);
  const Shape lines{values.shape()[0], -1, values.shape()[2]};
  for (int shift = 8 * size_of(type) - 32; shift >= 0; shift -= 32) {
    const Term word = choose(wins, word_of(keys, shift), 0);
    const Term best = record_scatter(Combiner::max, word.filled(base.shape(), 0), places, word);
    wins = wins && word == gather(best.reshaped(lines), 1, places);
  }
  const Term old = gather(base.reshaped(lines), 1, places);
  const Term inner = places.range(values.shape()[2]).as(DType::i64);
  const Term targets = choose(wins, places.extended(1).as(DType::i64) * values.shape()[2] + inner, -1);
  return scatter(Combiner::last, base, targets.flat(), maximum(old, values).reshaped({1, -1, 1}));
}

/// What `values` meets in `base`, or 0 where its place is skipped.
Term met_by(const Term& base, const Term& places, const Shape& values) {
  return choose(places.extended(1) >= 0, gather(base.reshaped({values[0], -1, values[2]}), 1, places), 0);
}

Term or_zeros(const Handle& tangent, const Term& operand) {
  return tangent ? Term(tangent) : operand.filled(operand.shape(), 0);
}

Derivative scatter_derivative(Combiner combiner) {
  const auto forward = [=](const Handles& operands, const Term& /*result*/, const Handles& tangents) -> Handle {
    return scatter(combiner, or_zeros(tangents[0], operands[0]), operands[1], or_zeros(tangents[2], operands[2]));
  };
  const auto transposed = [=](const Handles& operands, size_t which, const Term& cotangent) -> Handle {
    const Term places = operands[1];
    const Shape& shape = shape_of(operands[2]);
    if (which == 0)
      return combiner == Combiner::sum ? cotangent
                                       : scatter(Combiner::any, cotangent, places, cotangent.filled(shape, 0));
    if (combiner == Combiner::sum) return met_by(cotangent, places, shape);
    return met_by(cotangent, last_mentions(places, middle_extent(cotangent, operands[2])), shape);
  };
  return {"a write through indices", forward, transposed};
}

/// Those that tie for a place share it.
Handle tangent_of_extremes(const Handles& operands, const Term& result, const Handles& tangents) {
  const Term base = operands[0], places = operands[1], values = operands[2];
  const Term stays = base == result, wins = values == met_by(result, places, values.shape());
  const auto pooled = [&](const Term& own, const Term& others) {
    return scatter(Combiner::sum, choose(stays, own, 0), places, choose(wins, others, 0));
  };
  const Term one = result.filled({}, 1);
  return pooled(or_zeros(tangents[0], base), or_zeros(tangents[2], values)) / pooled(one, one);
}

}  // namespace

Term scatter(Combiner combiner, const Term& base, const Term& places, const Term& values) {
  Term result = scatter_for_device(combiner, base, places, values);
  if (is_complex(base.type())) return result;  // its parts are marked
  return with_derivative(result, {base, places, values}, [&] { return scatter_derivative(combiner); });
}

Term scatter_extremes(Reduction reduction, const Term& base, const Term& places, const Term& values) {
  return with_derivative(scatter_extremes_for_device(reduction, base, places, values), {base, places, values}, [] {
    return Derivative{"maximum_at", tangent_of_extremes};
  });
}

Term totals_at(const Term& places, const Term& values, int64_t count) {
  const DType type = values.type();
  if (is_complex(type))
    return make_pair(totals_at(places, part_of(values, 0), count), totals_at(places, part_of(values, 1), count));
  const Term terms = values.reshaped({1, values.size(), 1});
  const auto total = [&](const Term& each) { return scatter(Combiner::sum, each.filled({count}, 0), places, each); };
  const Target& target = values.context().target();
  if (!is_inexact(type) || type == DType::f64 || target.gpu_schedules || values.size() == 0) return total(terms);
  // One float after another would drift, as the total outgrows the terms.
  if (target.has_fp64) return total(terms.as(DType::f64)).as(type);
  const Term floats = terms.as(DType::f32);
  const Term zeros = floats.filled({count}, 0);
  return with_derivative(scatter_float_sums(zeros, places, floats), {zeros, places, floats},
                         [] { return scatter_derivative(Combiner::sum); })
      .as(type);
}

}  // namespace sinter::detail
