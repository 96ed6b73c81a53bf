#pragma once

// The untyped functions behind the typed faces. They check their arguments and record nodes.

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>

#include "sinter/detail/operation.hpp"
#include "sinter/device.hpp"
#include "sinter/shape.hpp"
#include "sinter/slice.hpp"

namespace sinter::detail {

/// A C++ number, held without loss until the type that it must take is known.
struct Scalar {
  Scalar() = default;

  template <Number T>
  Scalar(T value) {
    if constexpr (Complex<T>) {
      real = static_cast<double>(value.real());
      imaginary = static_cast<double>(value.imag());
      is_real = true;
    } else if constexpr (!std::is_integral_v<T>) {
      real = static_cast<double>(value);
      is_real = true;
    } else if constexpr (std::is_signed_v<T>) {
      bits = static_cast<std::uint64_t>(std::int64_t{value});
      negative = value < 0;
    } else {
      bits = value;
    }
  }

  double real = 0, imaginary = 0;
  std::uint64_t bits = 0;
  bool is_real = false;  // or complex: not an integer
  bool negative = false;
};

/// An array, or a scalar if `array` is null.
struct Operand {
  Operand(Handle handle) : array(std::move(handle)) {}
  Operand(Scalar value) : scalar(value) {}

  Handle array;
  Scalar scalar;
};

struct PadWidth {
  template <std::integral I, std::integral J>
  PadWidth(I leading, J trailing) : before(to_int64(leading)), after(to_int64(trailing)) {}

  std::int64_t before, after;
};

enum class Reduction : std::uint8_t { sum, prod, min, max, mean, var, stddev, any, all, argmin, argmax };

const Shape& shape_of(const Handle& array);
std::int64_t size_of(const Handle& array);
Device device_of(const Handle& array);
Handle to_device(Handle array, const Device& device);

Handle upload(DType type, const void* values, std::size_t count, const Shape& shape);
Handle full(DType type, const Shape& shape, Scalar value);
Handle arange(DType type, Scalar start, Scalar stop, Scalar step);
Handle linspace(DType type, double start, double stop, std::int64_t count, bool endpoint);

/// Converts the operands to `working`, broadcasts them and applies `opcode`.
Handle apply(Opcode opcode, DType working, std::span<Operand> operands);
Handle cast(Handle array, DType type);
/// A cast that the program has asked for, which may make floats of doubles on a device that cannot compute with them.
Handle astype(Handle array, DType type);
Handle where(DType type, Operand condition, Operand chosen, Operand otherwise);
Handle clip(DType type, Handle array, Operand* low, Operand* high);
Handle reduce(Reduction reduction, Handle array, const Axes& axes, KeepDims keep, double correction = 0);

// Elements that a mask selects are not gathered until something needs their count. These functions may give such an
// array, and only they may be given one.
namespace masked {
/// The array itself, or its selected elements, gathered. The result lives as long as the array.
const Handle& settled(const Handle& array);
Handle subscript(Handle array, std::span<const Subscript> subscripts);
Handle apply(Opcode opcode, DType working, std::span<Operand> operands);
Handle astype(Handle array, DType type);
Handle assign(Handle array, std::span<const Subscript> subscripts, Operand value);
Handle modify(Handle array, std::span<const Subscript> subscripts, Opcode opcode, DType working, Operand value);
Handle reduce(Reduction reduction, Handle array, const Axes& axes, KeepDims keep);
}  // namespace masked

Handle subscript(Handle array, std::span<const Subscript> subscripts);
Handle assign(Handle array, std::span<const Subscript> subscripts, Operand value);
/// `a[...] opcode= value`, and `numpy.add.at`.
Handle modify(Handle array, std::span<const Subscript> subscripts, Opcode opcode, DType working, Operand value);
Handle accumulate(Handle array, std::span<const Subscript> subscripts, Operand value);
Handle reshape(Handle array, const Shape& shape);
Handle permute_dims(Handle array, const Axes& axes);
Handle moveaxis(Handle array, const Axes& from, const Axes& to);
Handle broadcast_to(Handle array, const Shape& shape);
Handle expand_dims(Handle array, const Axes& axes);
Handle squeeze(Handle array, const Axes& axes);
Handle flip(Handle array, const Axes& axes);
Handle roll(Handle array, const Shape& shifts, const Axes& axes);
Handle concat(std::span<Handle> arrays, const Axes& axis);
Handle pad(Handle array, std::span<const PadWidth> widths, Border border, Scalar value);

void eval(std::span<const Handle* const> arrays);
std::string explain(std::span<const Handle* const> arrays);
/// Evaluates the array and copies its `count` elements. `caller` names the function in errors.
void download(const Handle& array, void* values, std::size_t count, const char* caller);
/// Calls `allocate(state)`, and turns its std::bad_alloc into OutOfMemory.
void allocate_on_host(void (*allocate)(void*), void* state);
void print(std::ostream& out, const Handle& array);

}  // namespace sinter::detail
