#include "api/primitives.hpp"

#include <fmt/core.h>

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

}  // namespace sinter::detail
