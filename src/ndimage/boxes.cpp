#include "ndimage/boxes.hpp"
#include "api/derivatives/marks.hpp"

namespace sinter::detail::ndimage {
namespace {

/// Up to this size a box is written out, and fuses with its neighbours.
constexpr int64_t max_written_box = 11;

/// Along the middle of three axes.
Term slide(Combiner combiner, const Term& array, int64_t size, int64_t before, const Frame& frame) {
  const int64_t outer = array.shape()[0], length = array.shape()[1], inner = array.shape()[2];
  // Neighbouring lanes, or items, want neighbouring elements. A small array would not repay two more builds.
  if (inner < 16 && outer >= 16 && array.size() >= 8 * array.context().target().large_kernel_elements) {
    const Term turned = array.reshaped({outer, -1}).transposed().reshaped({1, length, -1});
    return slide(combiner, turned, size, before, frame).reshaped({-1, outer}).transposed();
  }
  const double identity = combiner == Combiner::sum ? 0 : combiner == Combiner::min ? infinity : -infinity;
  const int lanes = lanes_for(array, inner);
  const int vectors = lanes > 1 ? 16 : 1;  // so that a CPU reads whole lines of the cache, one after another
  const int64_t pieces = outer * ceil_div(length, size) * ceil_div(inner, int64_t{lanes} * vectors);
  return run({"slide_along",
              array.type(),
              lanes,
              pieces,
              32 * size * vectors,
              {length, inner, size, before, static_cast<int64_t>(frame.border),
               as_size(array.type(), number_in(array.type(), frame.constant)),
               as_size(array.type(), number_in(array.type(), identity))},
              {static_cast<int64_t>(combiner), vectors}},
             array.type(), array.shape(), {array});
}

/// For a derivative. With the border apart, and only zeros beyond that, the transpose is the same sum turned round.
Term slide_sums(const Term& array, int64_t size, int64_t before) {
  const auto forward = [=](const Handles& /*operands*/, const Term& /*result*/, const Handles& tangents) -> Handle {
    return slide_sums(tangents[0], size, before);
  };
  const auto transposed = [=](const Handles& /*operands*/, size_t /*which*/, const Term& cotangent) -> Handle {
    return slide_sums(cotangent, size, size - 1 - before);
  };
  return with_derivative(slide(Combiner::sum, array, size, before, {Border::constant}), {array}, [&] {
    return Derivative{"uniform_filter", forward, transposed};
  });
}

Term slide_axis(Combiner combiner, const Term& array, size_t axis, const Footprint& box, const Frame& frame) {
  const auto as_lines = [&](const Term& each) {
    return each.reshaped({-1, each.shape()[axis], strides_of(each.shape())[axis]});
  };
  if (combiner != Combiner::sum || !is_differentiating())
    return slide(combiner, as_lines(array), box.shape[axis], box.centre[axis], frame).reshaped(array.shape());
  const Term wide = padded(array, box.along(axis), frame);
  return slide_sums(as_lines(wide), box.shape[axis], 0).reshaped(wide.shape()).along(axis, slice(array.shape()[axis]));
}

}  // namespace

Term combine_taps(Combiner combiner, const Term& wide, const Footprint& footprint) {
  const Opcode opcode = combiner == Combiner::sum   ? Opcode::add
                        : combiner == Combiner::min ? Opcode::minimum
                                                    : Opcode::maximum;
  Handle total;
  footprint.for_each_tap([&](const Shape& at) {
    const Term values = tap(wide, footprint.shape, at);
    total = total ? map(opcode, total, values) : Handle(values);
  });
  return total;
}

Term combine_in_box(Combiner combiner, Term array, const Footprint& box, Frame frame) {
  if (array.size() == 0) return array;
  Footprint written = box;
  for (size_t axis = 0; axis < array.rank(); ++axis) {
    if (box.shape[axis] <= max_written_box) continue;
    array = slide_axis(combiner, array, axis, box, frame);
    if (combiner == Combiner::sum) frame.constant *= static_cast<double>(box.shape[axis]);
    written.shape[axis] = 1;
    written.centre[axis] = 0;
  }
  array = padded(array, written, frame);
  for (size_t axis = 0; axis < array.rank(); ++axis) array = combine_taps(combiner, array, written.along(axis));
  return array;
}

}  // namespace sinter::detail::ndimage
