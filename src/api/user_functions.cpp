#include <fmt/core.h>

#include <mutex>
#include <set>
#include <sstream>

#include "api/term.hpp"
#include "base/user_function.hpp"
#include "sinter/error.hpp"
#include "sinter/opencl/functions.hpp"

namespace sinter::detail {
namespace {

/// How many neighbours each round of a user's reduction combines.
constexpr int64_t fan_in = 8;

/// The text sees a half as a float.
DType seen_as(DType type) { return type == DType::f16 ? DType::f32 : type; }

const UserFunction* interned(UserFunction function) {
  static std::mutex mutex;
  static auto& known = *new std::set<UserFunction>;
  const std::scoped_lock lock(mutex);
  return &*known.insert(std::move(function)).first;
}

Term combine_neighbours(const UserFunction* function, const Term& groups, int64_t first, int64_t count) {
  if (count == 1) return groups.along(2, first);
  std::array<Operand, 2> halves{Handle(combine_neighbours(function, groups, first, count / 2)),
                                Handle(combine_neighbours(function, groups, first + count / 2, count - count / 2))};
  return call_function(function, halves);
}

}  // namespace

const UserFunction* define_function(DType result, std::span<const DType> types, std::string_view names,
                                    std::string_view body, std::string_view helpers) {
  UserFunction function{result, {types.begin(), types.end()}, {}, std::string(body), std::string(helpers)};
  std::string list(names);
  std::replace(list.begin(), list.end(), ',', ' ');
  std::istringstream words(list);
  for (std::string name; words >> name;) function.names.push_back(name);
  if (function.names.size() != types.size())
    throw Error(fmt::format("elementwise: \"{}\" must name {} parameters, with no types", names, types.size()));

  return interned(std::move(function));
}

const UserFunction* with_partials(const UserFunction* function, std::span<const std::string_view> bodies) {
  if (bodies.size() > function->types.size())
    throw Error(
        fmt::format("elementwise: there are {} derivatives for {} parameters", bodies.size(), function->types.size()));
  UserFunction whole = *function;
  whole.partials.clear();
  for (const std::string_view body : bodies) {
    whole.partials.push_back(
        body.empty() ? nullptr : interned({whole.result, whole.types, whole.names, std::string(body), whole.helpers}));
  }
  return interned(std::move(whole));
}

Handle call_function(const UserFunction* function, std::span<Operand> operands) {
  runtime::Context& context = context_of(operands);
  Op op{ops::Map{Opcode::user, false, function}, seen_as(function->result)};
  std::vector<Handle> inputs;
  for (const DType type : function->types) {
    const size_t place = inputs.size();
    inputs.push_back(cast(as_type(operands[place], type, context, function->names[place]), seen_as(type)));
    op.shape = common_shape(op.shape, inputs.back()->op.shape, "elementwise");
  }
  return cast(record(std::move(op), graph::Inputs(std::move(inputs))), function->result);
}

// The compiler's reductions reorder their elements. These rounds keep the order, and the first fuses with its operand.
Handle reduce_by(const UserFunction* function, Scalar identity, Handle array, const Axes& axes, KeepDims keep) {
  const Shape shape = reduced_shape(shape_of(array), axes, keep);
  std::vector<size_t> named = resolve_axes(axes, shape_of(array).size(), "reduction", shape_of(array));
  std::sort(named.begin(), named.end());
  Term values = cast(std::move(array), function->result);
  if (values.size() == 0) return values.filled(shape, identity);
  // One axis is reduced where it lies, so that the kernels still read along memory.
  const int64_t inner = named.size() == 1 ? element_count(axes_between(values.shape(), named[0] + 1)) : 1;
  const int64_t outer = element_count(shape) / inner;
  values = (named.size() == 1 ? values : Term(as_rows(values, named, "reduction"))).reshaped({outer, -1, inner});
  for (int64_t length = values.shape()[1]; length > 1; length = values.shape()[1]) {
    const int64_t count = std::min(length, fan_in);
    const std::array<PadWidth, 3> widths{PadWidth(0, 0), PadWidth(0, round_up(length, count) - length), PadWidth(0, 0)};
    values = combine_neighbours(
        function, reshape(pad(values, widths, Border::constant, identity), {outer, -1, count, inner}), 0, count);
  }
  return values.reshaped(shape);
}

}  // namespace sinter::detail
