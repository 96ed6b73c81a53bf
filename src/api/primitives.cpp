#include "api/primitives.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "api/complex.hpp"
#include "api/complex_products.hpp"
#include "api/derivatives/marks.hpp"
#include "sinter/error.hpp"
#include "sinter/opencl/functions.hpp"

namespace sinter::detail {
namespace {

/// The extents before an axis, its own, and those after it.
Shape around(const Shape& shape, size_t axis) {
  return {element_count(axes_between(shape, 0, axis)), shape[axis], element_count(axes_between(shape, axis + 1))};
}

Term record_gather(const Term& source, const Shape& shape, std::vector<AxisRule> rules, const Term& places) {
  check_shape(shape, "take");
  return record({ops::Gather{std::move(rules)}, source.type(), shape}, {source, places});
}

Term record_scatter(Combiner combiner, const Term& base, const Term& places, const Term& values) {
  graph::Inputs inputs{nullptr, places.extended(1).broadcast(values.shape()), values};
  // The compiler makes this copy only if the base's own memory cannot be taken over. Nothing else may hold it.
  inputs.all()[0] = copy_of(base);
  return record({ops::Scatter{combiner}, base.type(), base.shape()}, std::move(inputs));
}

int64_t middle_extent(const Term& base, const Term& values) {
  return base.size() / (values.shape()[0] * values.shape()[2]);
}

/// A GPU writes in no order. So each place first learns the last position that names it, and only that one is written.
Term scatter_last(const Term& base, const Term& places, const Term& values) {
  const Term turns = places.range(places.size());
  const Term none_yet = turns.filled({middle_extent(base, values)}, 0);
  const Term latest = record_scatter(Combiner::max, none_yet, places, turns.reshaped({1, -1, 1}));
  return record_scatter(Combiner::any, base, choose(gather(latest, 0, places) == turns, places, -1), values);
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

Term record_sort(const Term& array, bool gives_positions) {
  if (array.shape()[array.rank() - 1] > INT32_MAX) throw ShapeError("sort: an axis may have at most 2^31 - 1 elements");
  return record({ops::Sort{gives_positions}, gives_positions ? DType::i32 : array.type(), array.shape()}, {array});
}

}  // namespace

Term gather(const Term& source, size_t axis, const Term& places) {
  std::vector<AxisRule> rules = identity_rules(source.shape());
  for (size_t later = axis + 1; later < rules.size(); ++later) rules[later].axis += static_cast<int>(places.rank()) - 1;
  rules[axis].axis = AxisRule::gathered;
  const Shape after = axes_between(source.shape(), axis + 1);
  const Shape shape = axes_between(source.shape(), 0, axis) + places.shape() + after;
  return record_gather(source, shape, std::move(rules), places.extended(after.size()));
}

Term gather_along(const Term& source, size_t axis, const Term& places) {
  Shape others = source.shape();
  others[axis] = 1;
  std::vector<AxisRule> rules = identity_rules(source.shape());
  rules[axis].axis = AxisRule::gathered;
  return record_gather(source, common_shape(others, places.shape(), "take_along_axis"), std::move(rules), places);
}

Term scan(Combiner combiner, const Term& array, size_t axis) {
  if (array.shape()[axis] <= 1) return array;
  if (array.type() == DType::f16) return scan(combiner, array.as(DType::f32), axis).as(DType::f16);
  if (is_complex(array.type()) && combiner == Combiner::prod) return complex_running_product(array, axis);
  return record({ops::Scan{combiner}, array.type(), array.shape()}, {array.reshaped(around(array.shape(), axis))});
}

Compactor::Compactor(const Term& selection) : mask(selection.as(DType::boolean)) {
  // The mask is read three times, so it is stored unless the device has little room for it.
  const Handle whole = mask;
  const Handle total = mask.reduced(Reduction::sum);
  if (mask.size() <= mask.context().target().max_buffer_bytes / 4) eval(std::array{&whole, &total});
  count = Term(total).read<int64_t>()[0];
}

Term Compactor::operator()(const Term& values) const {
  const Shape line{1, mask.size(), 1};
  return record({ops::Compact{}, values.type(), {count}}, {mask.reshaped(line), values.reshaped(line)});
}

namespace {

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
  if (target.gpu_schedules && places.size() > 1 && combiner == Combiner::last)
    return scatter_last(base, places, values);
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
    const Term turns = places.range(places.size());
    const Term latest = scatter(Combiner::last, turns.filled({middle_extent(cotangent, operands[2])}, 0), places,
                                turns.reshaped({1, -1, 1}));
    return met_by(cotangent, choose(gather(latest, 0, places) == turns, places, -1), shape);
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

Term run(ops::Routine routine, DType type, const Shape& shape, std::vector<Handle> inputs) {
  return record({std::move(routine), type, shape}, graph::Inputs(std::move(inputs)));
}

Term run_in_place(ops::Routine routine, std::vector<Handle> inputs) {
  routine.is_in_place = true;
  const DType type = inputs[0]->op.type;
  const Shape shape = inputs[0]->op.shape;
  inputs[0] = copy_of(inputs[0]);
  return run(std::move(routine), type, shape, std::move(inputs));
}

Term ordered_bits(const Term& values) {
  const DType bits = unsigned_of_size(size_of(values.type()));
  const Term sign = values.as(bits).filled({}, uint64_t{1} << (8 * size_of(bits) - 1));
  if (is_integer(values.type())) return is_signed(values.type()) ? values.as(bits) + sign : values;
  const std::string name = bits == DType::u32 ? "uint" : "ulong";
  std::array<Operand, 2> operands{Handle(values), Handle(sign)};
  return call_function(
      define_function(bits, std::array{values.type(), bits}, "x, sign",
                      fmt::format("return x != x ? ~sign | sign : signbit(x) ? ~as_{0}(x) : as_{0}(x) | sign;", name),
                      ""),
      operands);
}

Term sorted(const Term& array) {
  if (array.size() == 0 || array.shape()[array.rank() - 1] == 1) return array;
  if (is_complex(array.type())) return gather_along(array, array.rank() - 1, sort_order(array));
  return record_sort(array, false);
}

Term sort_order(const Term& array) {
  if (!is_complex(array.type())) return record_sort(array, true);
  // By each key in turn, the least significant first. NumPy's first key is which parts are NaN.
  const Term real = part_of(array, 0);
  const Term imag = part_of(array, 1);
  const size_t last = array.rank() - 1;
  Term order = sort_order(imag);
  for (const Term& key : {real, is_nan(real).as(DType::u8) * 2 + is_nan(imag).as(DType::u8)})
    order = gather_along(order, last, sort_order(gather_along(key, last, order)));
  return order;
}

Term with_check(Term value, const Term& assertions, std::function<void(Bits)> raise) {
  if (assertions.size() == 0) return value;
  const auto check = std::make_shared<graph::Check>();
  check->raise = std::move(raise);
  const DType type = promote(assertions.type(), DType::i32);
  check->assertion = record({ops::Assert{}, type, {2}}, {assertions.as(type)});
  const Handle node = std::move(value);
  const graph::Checks own = std::make_shared<graph::Checks::element_type>(1, check);
  node->checks = graph::merge(node->checks, own);
  for (size_t which = 0; which < 2 && is_complex(node->op.type); ++which)
    part_of(node, which)->checks = graph::merge(part_of(node, which)->checks, own);
  return node;
}

namespace {

Term check_places(const Term& indices, const Shape& shape, size_t axis) {
  const int64_t extent = shape[axis];
  const DType own = indices.type();
  const auto fail = [=](const std::string& index) {
    throw IndexError(fmt::format("{} is out of range for axis {} of the shape {}", index, axis, to_string(shape)));
  };
  if (extent == 0 && indices.size() > 0) fail("every index");
  const DType type = extent <= INT32_MAX && size_of(own) <= 4 ? DType::i32 : DType::i64;
  Term index = indices.as(type);
  if (is_unsigned(own) && highest_value(own) < static_cast<uint64_t>(extent)) return index;

  // As an unsigned number, a negative place is too large. An index that is out of range is never 0.
  const Term place = choose(index < 0, is_signed(own) ? index + extent : index.filled({}, -1), index);
  const Term assertions = choose(place.as(unsigned_of_size(size_of(type))) >= extent, index, 0);
  return with_check(map(Opcode::positive, place), assertions, [=](Bits bits) {
    const int64_t value = signed_value(type, bits);
    fail(is_signed(own) ? fmt::format("index {}", value) : fmt::format("index {}", bits));
  });
}

}  // namespace

Term checked_places(const Term& indices, const Shape& shape, size_t axis) {
  // A loop often reads through the same indices at each step. Its steps then share one test, and one wait for it.
  struct Checked {
    graph::WeakHandle indices, places;
    Shape shape;
    size_t axis = 0;
  };
  thread_local std::array<Checked, 8> recent;
  thread_local size_t oldest = 0;
  const Handle node = indices;
  for (const Checked& known : recent) {
    if (known.axis != axis || known.shape != shape || known.indices.lock() != node) continue;
    if (Handle places = known.places.lock()) return places;
  }
  Handle places = check_places(indices, shape, axis);
  recent[oldest++ % recent.size()] = {node, places, shape, axis};
  return places;
}

}  // namespace sinter::detail
