#include "sinter/creation.hpp"

#include <fmt/core.h>

#include "api/complex.hpp"
#include "api/term.hpp"
#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"
#include "sinter/assembly.hpp"
#include "sinter/numerical.hpp"

namespace sinter::detail::dynamic {

template <>
inline constexpr std::string_view choices<Indexing> = "xy ij";

namespace {

using Type = std::optional<DType>;

Handle converted(Value given, Type type) {
  Handle array = to_array(std::move(given), type ? &*type : nullptr);
  return device_of(array) == current_device() ? array : to_device(masked::settled(array), current_device());
}

Handle as_array(Argument given, Type type, std::optional<bool> copy) {
  const Handle* array = given.value.get<Handle>();
  if (copy == false && (!array || (type && type != type_of(*array)) || device_of(*array) != current_device()))
    throw Error("asarray: copy is false, but only an array of that type on that device needs no copy");
  return converted(std::move(given.value), type);
}

Handle filled_with(const Shape& shape, Argument value, Type type) {
  return broadcast_to(masked::settled(converted(std::move(value.value), type)), shape);
}

template <int value>
Handle constant(const Shape& shape, Type type) {
  return full(type.value_or(DType::f64), shape, value);
}

template <int value>
Handle constant_like(const Handle& x, Type type, std::optional<Shape> shape) {
  return full(type.value_or(type_of(x)), shape.value_or(shape_of(x)), value);
}

Handle counted(Literal start, std::optional<Literal> stop, Literal step, Type given) {
  if (!stop) stop = std::exchange(start, Literal{0, DType::i64});
  const DType common = common_type(std::array<OperandType, 3>{
      {{start.type, !start.is_weak}, {stop->type, !stop->is_weak}, {step.type, !step.is_weak}}});
  const DType type = given.value_or(promote(common, DType::i64));
  if (type == DType::boolean || is_complex(type) || is_complex(common))
    throw TypeError("arange: it counts in integers or floats");
  return arange(type, start.value, stop->value, step.value);
}

Value spaced(Literal start, Literal stop, int64_t count, bool endpoint, bool with_step, Type given) {
  const bool has_imaginary = is_complex(start.type) || is_complex(stop.type);
  const DType type = given.value_or(has_imaginary ? DType::c128 : DType::f64);
  const double first = to_real(start.value);
  const double last = to_real(stop.value);
  Handle values = linspace(part_of(type), first, last, count, endpoint);
  if (is_complex(type))
    values = make_pair(values, linspace(part_of(type), start.value.imaginary, stop.value.imaginary, count, endpoint));
  if (!with_step) return values;
  return List{values, (last - first) / static_cast<double>(endpoint ? count - 1 : count)};
}

Handle geometric(double start, double stop, int64_t count, bool endpoint, Type type) {
  if (!(start * stop > 0)) throw Error(fmt::format("geomspace: {} and {} must have one sign", start, stop));
  const Term ratios = logspace(DType::f64, 0, 1, count, endpoint, stop / start);
  return astype(ratios * start, type.value_or(DType::f64));
}

Handle diagonal_ones(int64_t rows, std::optional<int64_t> columns, int64_t k, Type type) {
  return eye(type.value_or(DType::f64), rows, columns.value_or(rows), k);
}

std::vector<Handle> grids(std::vector<Handle> arrays, Indexing indexing, bool is_sparse) {
  const std::vector<Handle> given = arrays;
  meshgrid(arrays, indexing);
  for (size_t i = 0; is_sparse && i < arrays.size(); ++i) {
    std::vector<int64_t> shape(arrays.size(), 1);
    shape[indexing == Indexing::xy && i < 2 && arrays.size() > 1 ? 1 - i : i] = size_of(given[i]);
    arrays[i] = reshape(given[i], shape);
  }
  return arrays;
}

template <bool is_upper>
Handle triangular(Handle x, int64_t k) {
  return triangle(std::move(x), k, is_upper);
}

}  // namespace

Functions creation_functions() {
  return {
      {"asarray(obj, dtype=None, *, copy=None, device=None)",
       "An array of another array, of a number, or of nested lists of those.", as_array},
      {"array(obj, dtype=None, *, copy=True, ndmin=0, device=None)", "As `asarray`, but always a value of its own.",
       +[](Argument given, Type type, std::optional<bool> copy, int64_t rank) {
         Handle array = masked::settled(as_array(given, type, copy));
         while (std::ssize(shape_of(array)) < rank) array = expand_dims(std::move(array), 0);
         return array;
       }},
      {"copy(x, *, device=None)", "A value of its own. It takes no memory until one of the two is written to.",
       +[](MaybeMasked x) { return converted(std::move(x.array), {}); }},
      {"astype(x, dtype, *, copy=True, device=None)",
       "In another element type. Floats become integers by truncation, and saturate. Integers wrap.",
       +[](MaybeMasked x, DType type, bool /*copy*/) { return converted(std::move(x.array), type); }},
      {"zeros(shape, dtype=None, *, device=None)", "Zeros. They take no memory until they are written to.",
       constant<0>},
      {"ones(shape, dtype=None, *, device=None)", "Ones. They take no memory until they are written to.", constant<1>},
      {"full(shape, fill_value, dtype=None, *, device=None)", "One value throughout.", filled_with},
      {"zeros_like(x, dtype=None, *, shape=None, device=None)", "Zeros, with the shape and type of `x`.",
       constant_like<0>},
      {"ones_like(x, dtype=None, *, shape=None, device=None)", "Ones, with the shape and type of `x`.",
       constant_like<1>},
      {"full_like(x, fill_value, dtype=None, *, device=None)", "One value, with the shape and type of `x`.",
       +[](const Handle& x, Argument value, Type type) {
         return filled_with(shape_of(x), value, type.value_or(type_of(x)));
       }},
      {"arange(start, stop=None, step=1, dtype=None, *, device=None)",
       "From `start` in steps, up to but not including `stop`. With no `stop`, from 0 up to `start`.", counted},
      {"linspace(start, stop, num=50, endpoint=True, retstep=False, dtype=None, *, device=None)",
       "`num` evenly spaced values.", spaced},
      {"logspace(start, stop, num=50, endpoint=True, base=10.0, dtype=None, *, device=None)",
       "Powers of `base`, with evenly spaced exponents.",
       +[](double start, double stop, int64_t count, bool endpoint, double base, Type type) {
         const DType wanted = type.value_or(DType::f64);
         return astype(logspace(is_float(wanted) ? wanted : DType::f64, start, stop, count, endpoint, base), wanted);
       }},
      {"geomspace(start, stop, num=50, endpoint=True, dtype=None, *, device=None)", "Values with one ratio.",
       geometric},
      {"eye(n_rows|N, n_cols|M=None, k=0, dtype=None, *, device=None)",
       "Ones on the diagonal that lies `k` above the main one.", diagonal_ones},
      {"identity(n, dtype=None, *, device=None)", "The identity matrix.",
       +[](int64_t n, Type type) { return diagonal_ones(n, n, 0, type); }},
      {"tri(N, M=None, k=0, dtype=None, *, device=None)", "Ones on and below a diagonal.",
       +[](int64_t rows, std::optional<int64_t> columns, int64_t k, Type type) {
         return triangle(constant<1>({rows, columns.value_or(rows)}, type), k, false);
       }},
      {"tril(x, k=0)", "With zeros above a diagonal of the last two axes.", triangular<false>},
      {"triu(x, k=0)", "With zeros below a diagonal of the last two axes.", triangular<true>},
      {"indices(dimensions, dtype=None, *, device=None)", "Each element's coordinates, on a new first axis.",
       +[](const Shape& shape, Type type) {
         if (type && is_complex(*type)) throw TypeError("indices: coordinates cannot be complex");
         return indices(type.value_or(DType::i64), shape);
       }},
      {"meshgrid(*arrays, indexing='xy', sparse=False) -> list",
       "Each array, spread over a grid that has an axis for each; or if `sparse`, only turned along its axis.", grids},
      {"vander(x, N=None, increasing=False)", "The powers of a vector as columns, the highest first.",
       +[](const Handle& x, std::optional<int64_t> count, bool increasing) {
         const Handle powers = vander(astype(x, vander_type(type_of(x))), count.value_or(size_of(x)));
         return increasing ? flip(powers, 1) : powers;
       }},
  };
}

}  // namespace sinter::detail::dynamic
