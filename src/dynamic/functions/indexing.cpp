#include <fmt/core.h>

#include "api/term.hpp"
#include "base/operations.hpp"
#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"
#include "sinter/searching.hpp"

namespace sinter::detail::dynamic {
namespace {

using Subscripts = std::vector<Subscript>;

/// NumPy takes an empty list for indices, though it has no integer in it.
Handle indices_in(const Argument& argument) {
  const bool is_list = argument.value.get<List>() != nullptr;
  Handle indices = as<Handle>(argument);
  if (is_list && size_of(indices) == 0) return cast(std::move(indices), DType::i64);
  if (is_whole(type_of(indices))) return indices;
  throw IndexError(
      fmt::format("{}: indices must be integers or a mask, not {}", argument.function, name_of(type_of(indices))));
}

Subscript subscript_in(const Argument& item) {
  Value& value = item.value;
  if (const auto* part = value.get<slice>()) return *part;
  if (const auto* number = value.get<Literal>(); number && is_integer(number->type)) return as<int64_t>(item);
  if (value.is_none()) return newaxis;
  if (value.get<Ellipsis>()) return ellipsis;
  if (value.get<Handle>() || value.get<Upload>() || value.get<List>() || value.get<Literal>())
    return Subscript(indices_in(item));
  throw IndexError(fmt::format("{}: {} is no subscript", item.function, value.description()));
}

Subscripts subscripts_in(const Argument& list) {
  List items = as<List>(list);
  Subscripts subscripts;
  subscripts.reserve(items.size());
  for (Value& item : items) subscripts.push_back(subscript_in(list.with(item)));
  return subscripts;
}

void check_keeps_kind(std::string_view caller, DType result, DType target) {
  if (keeps_kind(result, target)) return;
  throw TypeError(fmt::format("{}: a result of {} does not fit the array of {} that is written to; use astype", caller,
                              name_of(result), name_of(target)));
}

void check_adds_to(const Handle& x, const TypedOperand& values) {
  check_keeps_kind("add_at", common_type(std::array{OperandType{type_of(x), true}, values.type}), type_of(x));
}

/// What a mask selects stays masked, so that `a[m] += 1` needs no count.
Handle stored(MaybeMasked target, MaybeMasked value) {
  check_keeps_kind("store", type_of(value.array), type_of(target.array));
  Handle result = masked::astype(std::move(value.array), type_of(target.array));
  if (is_masked(result) && is_masked(target.array)) return result;
  return masked::assign(masked::settled(target.array), {}, std::move(result));
}

template <Reduction reduction>
Handle extreme_of(RealArray x, Argument indices, Operand values) {
  return extreme_at(reduction, x, indices_in(indices), std::move(values));
}

/// A subscript for each axis, which together name what `take_along_axis` takes.
Subscripts along(const Handle& x, const Handle& indices, size_t axis) {
  Subscripts all;
  const Shape& shape = shape_of(x);
  for (size_t each = 0; each < shape.size(); ++each)
    all.emplace_back(each == axis ? indices : Handle(Term(x).range(shape[each]).extended(shape.size() - 1 - each)));
  return all;
}

Handle without(Handle x, Argument which, const Axes& axis) {
  const size_t place = resolve_one_axis(axis, "delete", shape_of(x)).value_or(0);
  const Term whole = axis.all() ? Term(std::move(x)).flat() : Term(std::move(x));
  const Handle kept =
      assign(full(DType::boolean, {whole.shape()[place]}, true), std::array{subscript_in(which)}, Scalar());
  return whole.along(place, Subscript(kept));
}

Handle inserted(Handle x, int64_t before, Handle values, const Axes& axis) {
  const size_t place = resolve_one_axis(axis, "insert", shape_of(x)).value_or(0);
  const Term whole = axis.all() ? Term(std::move(x)).flat() : Term(std::move(x));
  if (before < -whole.shape()[place] || before > whole.shape()[place])
    throw IndexError(fmt::format("insert: {} is out of range for the shape {}", before, to_string(whole.shape())));
  Term added = astype(std::move(values), whole.type());
  while (added.rank() < whole.rank()) added = expand_dims(added, 0);
  added = added.moved(0, place);
  Shape shape = whole.shape();
  shape[place] = added.shape()[place];
  return joined({whole.along(place, slice(before)), added.broadcast(shape), whole.along(place, slice(before, none))},
                place);
}

Handle selected(std::vector<Handle> conditions, List values, Argument otherwise) {
  if (conditions.size() != values.size())
    throw Error(fmt::format("select: there are {} conditions and {} choices", conditions.size(), values.size()));
  Value result = otherwise.value;
  for (size_t i = conditions.size(); i-- > 0;) result = call("where", {conditions[i], values[i], result});
  return to_array(std::move(result));
}

Handle flat_positions(std::vector<Handle> coordinates, const Shape& shape) {
  Subscripts all;
  for (Handle& each : coordinates) {
    if (!is_integer(type_of(each))) throw TypeError("ravel_multi_index: coordinates must be integers");
    all.emplace_back(std::move(each));
  }
  if (all.size() != shape.size())
    throw ShapeError(
        fmt::format("ravel_multi_index: {} coordinates do not suit the shape {}", all.size(), to_string(shape)));
  check_shape(shape, "ravel_multi_index");
  return cast(subscript(positions(runtime::current_context(), shape), all), DType::i64);
}

template <bool is_upper>
std::vector<Handle> triangle_indices(int64_t rows, int64_t k, std::optional<int64_t> columns) {
  return nonzero(triangle(full(DType::boolean, {rows, columns.value_or(rows)}, true), k, is_upper));
}

}  // namespace

Functions indexing_functions() {
  return {
      {"subscript(x, *index)", "`x[index]`, with integers, slices, new axes, an ellipsis, arrays of indices and masks.",
       +[](Handle x, Argument index) { return masked::subscript(std::move(x), subscripts_in(index)); }},
      {"assign(x, value, *index) -> in place", "`x[index] = value`.",
       +[](Handle x, TypedOperand value, Argument index) {
         return masked::assign(std::move(x), subscripts_in(index), std::move(value.operand));
       }},
      {"store(x, result) -> in place", "`x[...] = result`, which must be of no higher kind: the last step of `x += y`.",
       stored},
      {"add_at(x, indices, values) -> in place", "`x[indices] += values`, where a repeated index gets each value.",
       +[](Handle x, Argument indices, TypedOperand values) {
         check_adds_to(x, values);
         return accumulate(std::move(x), std::array{subscript_in(indices)}, values.settled());
       }},
      {"accumulate(x, values, *index) -> in place", "As `add_at`, with any subscripts.",
       +[](Handle x, TypedOperand values, Argument index) {
         check_adds_to(x, values);
         return accumulate(std::move(x), subscripts_in(index), values.settled());
       }},
      {"maximum_at(x, indices, values) -> in place", "Each named element becomes the largest of itself and its values.",
       extreme_of<Reduction::max>},
      {"minimum_at(x, indices, values) -> in place", "Each named element becomes the least of itself and its values.",
       extreme_of<Reduction::min>},
      {"fill_diagonal(x, val) -> in place", "Writes the main diagonal.",
       +[](Handle x, Operand value) {
         const Shape shape = shape_of(x);
         if (shape.size() < 2) throw ShapeError("fill_diagonal: the array must have two axes or more");
         const Subscript diagonal(Handle(Term(x).range(*std::min_element(shape.begin(), shape.end()))));
         return assign(std::move(x), Subscripts(shape.size(), diagonal), std::move(value));
       }},
      {"take(x, indices, axis=None)", "The elements at indices along an axis. With none, of the flat array.",
       +[](Handle x, Argument indices, const Axes& axis) { return take(std::move(x), indices_in(indices), axis); }},
      {"take_along_axis(x, indices, axis=-1)", "`indices` gives each element's coordinate along the axis.",
       +[](Handle x, Argument indices, int64_t axis) {
         return take_along_axis(std::move(x), indices_in(indices), axis);
       }},
      {"put_along_axis(x, indices, values, axis) -> in place", "Writes what `take_along_axis` reads.",
       +[](const Handle& x, Argument indices, Operand values, int64_t axis) {
         const size_t place = resolve_axis(axis, shape_of(x).size(), "put_along_axis", shape_of(x));
         return assign(x, along(x, indices_in(indices), place), std::move(values));
       }},
      {"delete(x, obj, axis=None)", "Without some slices along an axis. It waits for the count of the others.",
       without},
      {"insert(x, obj, values, axis=None)", "With values before one place along an axis.", inserted},
      {"select(condlist, choicelist, default=0)", "The choice of the first condition that holds.", selected},
      {"nonzero(x)", "For each axis, the coordinates of the elements that are not zero. It waits.", nonzero},
      {"flatnonzero(x)", "The flat positions of the elements that are not zero. It waits.",
       +[](Handle x) { return nonzero(Term(std::move(x)).flat())[0]; }},
      {"argwhere(x)", "A row of coordinates for each element that is not zero. It waits.",
       +[](Handle x) {
         std::vector<Handle> coordinates = nonzero(std::move(x));
         return stack(coordinates, 1);
       }},
      {"unravel_index(indices, shape)", "For each axis of `shape`, the coordinates of flat positions.",
       +[](WholeArray positions, const Shape& shape) { return unravel_index(positions, shape); }},
      {"ravel_multi_index(multi_index, dims)", "The flat positions of coordinates.", flat_positions},
      {"diag_indices(n, ndim=2)", "The coordinates of the main diagonal.",
       +[](int64_t n, int rank) {
         if (rank < 0 || rank > max_rank)
           throw ShapeError(fmt::format("diag_indices: an array cannot have {} axes", rank));
         return std::vector(static_cast<size_t>(rank), arange(DType::i64, 0, n, 1));
       }},
      {"tril_indices(n, k=0, m=None)", "The coordinates on and below a diagonal. It waits.", triangle_indices<false>},
      {"triu_indices(n, k=0, m=None)", "The coordinates on and above a diagonal. It waits.", triangle_indices<true>},
  };
}

}  // namespace sinter::detail::dynamic
