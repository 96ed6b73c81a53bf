// Conditions that the device tests: see graph/checks.hpp.

#include <fmt/core.h>

#include "api/complex.hpp"
#include "api/primitives.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {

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
