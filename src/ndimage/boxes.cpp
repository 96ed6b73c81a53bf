#include "ndimage/boxes.hpp"

namespace sinter::detail::ndimage {
namespace {

/// Up to this size a box is written out, and fuses with its neighbours.
constexpr int64_t max_written_box = 11;

Term slide(Combiner combiner, const Term& array, size_t axis, const Footprint& box, const Frame& frame) {
  const int64_t length = array.shape()[axis], inner = strides_of(array.shape())[axis], size = box.shape[axis];
  const int lanes = lanes_for(array, inner);
  const int vectors = lanes > 1 ? 16 : 1;  // so that a CPU reads whole lines of the cache, one after another
  const int64_t pieces =
      array.size() / length / inner * ceil_div(length, size) * ceil_div(inner, int64_t{lanes} * vectors);
  return run({"slide_along",
              array.type(),
              lanes,
              pieces,
              32 * size * vectors,
              {length, inner, size, box.centre[axis], static_cast<int64_t>(frame.border),
               as_size(array.type(), number_in(array.type(), frame.constant))},
              {static_cast<int64_t>(combiner), vectors}},
             array.type(), array.shape(), {array});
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
    array = slide(combiner, array, axis, box, frame);
    if (combiner == Combiner::sum) frame.constant *= static_cast<double>(box.shape[axis]);
    written.shape[axis] = 1;
    written.centre[axis] = 0;
  }
  array = padded(array, written, frame);
  for (size_t axis = 0; axis < array.rank(); ++axis) array = combine_taps(combiner, array, written.along(axis));
  return array;
}

}  // namespace sinter::detail::ndimage
