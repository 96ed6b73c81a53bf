#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "sinter/detail/untyped.hpp"
#include "sinter/device.hpp"

namespace sinter {

namespace detail {

template <class X>
inline constexpr bool is_array = false;
template <class T>
inline constexpr bool is_array<Array<T>> = true;

template <class X>
concept ArrayOrNumber = is_array<X> || Number<X>;

/// The arguments of an element-wise function: arrays and numbers, with at least one array.
template <class... X>
concept Operands = (ArrayOrNumber<X> && ...) && (is_array<X> || ...);

/// The way between typed arrays and handles.
struct Access {
  template <class T>
  static Array<T> wrap(Handle handle) {
    return Array<T>(std::move(handle));
  }

  template <class T>
  static Handle take(Array<T>& array) {
    slot(array);
    return take_masked(array);
  }

  /// For the functions of `masked`.
  template <class T>
  static Handle take_masked(Array<T>& array) {
    return array.handle_ ? std::move(array.handle_) : full(dtype_of<T>, Shape{0}, 0);
  }

  template <class T>
  static Handle& slot(Array<T>& array) {
    if (const Handle& settled = array.settled(); &settled != &array.handle_) array.handle_ = Handle(settled);
    return array.handle_;
  }

  /// Null for an array that is default-constructed or moved from, which counts as empty.
  template <class T>
  static const Handle& peek(const Array<T>& array) {
    return array.settled();
  }
};

template <class T>
Handle share(Array<T> array) {
  return Access::take(array);
}

template <class T>
Array<T> wrap(Handle handle) {
  return Access::wrap<T>(std::move(handle));
}

template <class T>
std::vector<Array<T>> wrap_all(std::vector<Handle> handles) {
  std::vector<Array<T>> arrays;
  arrays.reserve(handles.size());
  for (Handle& handle : handles) arrays.push_back(wrap<T>(std::move(handle)));
  return arrays;
}

template <class T>
std::vector<T> host_vector(std::int64_t size) {
  std::vector<T> values;
  auto resize = [&] { values.resize(static_cast<std::size_t>(size)); };
  allocate_on_host([](void* action) { (*static_cast<decltype(resize)*>(action))(); }, &resize);
  return values;
}

template <ArrayOrNumber X>
Operand to_operand(X& x) {
  if constexpr (is_array<X>) {
    return Access::take(x);
  } else {
    return Scalar(x);
  }
}

template <ArrayOrNumber X>
Operand to_masked_operand(X& x) {
  if constexpr (is_array<X>) {
    return Access::take_masked(x);
  } else {
    return Scalar(x);
  }
}

template <class X>
constexpr DType element_type() {
  if constexpr (is_array<X>) {
    return dtype_of<typename X::value_type>;
  } else {
    return dtype_of<X>;
  }
}

/// Words for a compiler to print, as part of a deleted function's name.
template <std::size_t length>
struct Cure {
  constexpr Cure(const char (&given)[length]) {  // NOLINT(modernize-avoid-c-arrays): a literal
    for (std::size_t i = 0; i < length; ++i) text[i] = given[i];
  }
  char text[length]{};  // NOLINT(modernize-avoid-c-arrays): it then prints as one
};

template <class X>
inline constexpr OperandType operand_type{element_type<X>(), is_array<X>};

template <class... X>
constexpr DType common_type() {
  return common_type(std::array<OperandType, sizeof...(X)>{operand_type<X>...});
}

template <Opcode opcode, class... X>
constexpr DType working_type_for() {
  constexpr DType working = working_type(opcode, std::array{operand_type<X>...});
  static_assert(accepts(opcode, working), "sinter: this operation is not defined for these element types");
  return working;
}

template <Opcode opcode, class... X>
auto apply(X&... x) {
  constexpr DType working = working_type_for<opcode, X...>();
  std::array<Operand, sizeof...(X)> operands{to_masked_operand(x)...};
  return Access::wrap<TypeOf<result_type(opcode, working)>>(masked::apply(opcode, working, operands));
}

#define SINTER_COMPOUND_ASSIGNMENTS(DEFINE) \
  DEFINE(+=, add)                           \
  DEFINE(-=, subtract)                      \
  DEFINE(*=, multiply)                      \
  DEFINE(/=, divide)                        \
  DEFINE(%=, remainder)                     \
  DEFINE(&=, bitwise_and)                   \
  DEFINE(|=, bitwise_or)                    \
  DEFINE(^=, bitwise_xor)                   \
  DEFINE(<<=, bitwise_left_shift)           \
  DEFINE(>>=, bitwise_right_shift)

/// What `a.at(...)` returns: the left side of a write.
template <class T, std::size_t count>
class [[nodiscard]] Part {
 public:
  Part(Array<T>& array, const std::array<Subscript, count>& subscripts) : array_(array), subscripts_(subscripts) {}
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;

  template <ArrayOrNumber X>
  void operator=(X value) && {  // NOLINT(misc-unconventional-assign-operator): a write has no value
    // Of a copy, which an error leaves whole.
    array_ = wrap<T>(masked::assign(share(array_), subscripts_, to_masked_operand(value)));
  }

#define SINTER_DEFINE(symbol, opcode) \
  template <ArrayOrNumber X>          \
  void operator symbol(X value)&& {   \
    modify_by<Opcode::opcode>(value); \
  }
  SINTER_COMPOUND_ASSIGNMENTS(SINTER_DEFINE)
#undef SINTER_DEFINE

  /// As `+=`, but an element that the indices name several times gets each of its values.
  template <ArrayOrNumber X>
  void accumulate(X value) && {
    check_kind<Opcode::add, X>();
    array_ = wrap<T>(detail::accumulate(share(array_), subscripts_, to_operand(value)));
  }

 private:
  template <Opcode opcode, class X>
  static constexpr void check_kind() {
    static_assert(keeps_kind(result_type(opcode, working_type_for<opcode, Array<T>, X>()), dtype_of<T>),
                  "sinter: the result does not fit the kind of the array that is written to; use astype");
  }

  template <Opcode opcode, class X>
  void modify_by(X& value) {
    check_kind<opcode, X>();
    array_ = wrap<T>(masked::modify(share(array_), subscripts_, opcode, working_type_for<opcode, Array<T>, X>(),
                                    to_masked_operand(value)));
  }

  Array<T>& array_;
  std::array<Subscript, count> subscripts_;
};

// NumPy's methods. Each calls the function of its name, which within the class would be hidden.
#define SINTER_REDUCING_METHODS(X) X(sum) X(prod) X(mean) X(var) X(min) X(max) X(any) X(all) X(argmin) X(argmax)
#define SINTER_DEFINE(name)                 \
  template <class... X>                     \
  auto call_##name(const X&... arguments) { \
    return name(arguments...);              \
  }
namespace methods {
SINTER_REDUCING_METHODS(SINTER_DEFINE)
SINTER_DEFINE(reshape)
SINTER_DEFINE(transpose)
}  // namespace methods
#undef SINTER_DEFINE

}  // namespace detail

/// A cheap handle to an immutable, row-major array on a device. Operations on it are recorded, and run when a
/// result is needed. Copies and slices are values: a write changes only the variable that it is made through.
template <class T>
class Array {
  static_assert(detail::Number<T> && std::is_same_v<T, std::remove_cv_t<T>>,
                "sinter: elements are bool, integers, half, float, double, or complex float or double");

 public:
  using value_type = T;

  /// An empty array, of shape (0,).
  Array() = default;
  Array(const Array&) = default;
  Array(Array&&) noexcept = default;
  ~Array() = default;
  // Only variables can be assigned to, so `a(0) = b` does not compile.
  Array& operator=(const Array&) & = default;
  Array& operator=(Array&&) & noexcept = default;

  // The usual slips. The compiler's error shows each cure.
  template <detail::ArrayOrNumber X, detail::Cure = "a slice is a value, so write a.at(i) = b">
  void operator=(X value) && = delete;  // write a.at(i) = b
  template <detail::Cure = "use sn::any(mask).item() or sn::all(mask).item(), or choose with sn::where">
  operator bool() const = delete;  // use any(mask).item(), all(mask).item() or where
  template <detail::Real U, detail::Cure = "an array is no number, so call .item() to wait for its value">
  requires(!std::is_same_v<U, bool>) operator U() const = delete;  // call .item()

  /// Between two names of one type, such as `long` and `long long`.
  template <class U>
  requires(detail::dtype_of<U> == detail::dtype_of<T>) Array(Array<U> other) : handle_(detail::Access::take(other)) {}

  Shape shape() const { return detail::shape_of(settled()); }
  int ndim() const { return static_cast<int>(detail::shape_of(settled()).size()); }
  std::int64_t size() const { return detail::size_of(settled()); }

  Device device() const { return detail::device_of(settled()); }
  /// The same values on another device. It evaluates the array and waits, unless the array is there already.
  Array to_device(const Device& other) const { return Array(detail::to_device(detail::share(*this), other)); }

  /// NumPy's `a[...]`, with integers, `slice`, `newaxis`, `ellipsis`, arrays of indices and masks.
  template <std::convertible_to<detail::Subscript>... S>
  Array operator()(const S&... subscripts) const {
    const std::array<detail::Subscript, sizeof...(S)> list{subscripts...};
    return Array(detail::masked::subscript(detail::share(*this), list));
  }

  template <std::convertible_to<detail::Subscript> S>
  Array operator[](const S& subscript) const {
    return (*this)(subscript);
  }

  /// NumPy's `a[...] = ` and `a[...] += `. The right side broadcasts, and is read before anything is written.
  template <std::convertible_to<detail::Subscript>... S>
  detail::Part<T, sizeof...(S)> at(const S&... subscripts) & {
    return {*this, {subscripts...}};
  }

#define SINTER_DEFINE(symbol, opcode) \
  template <detail::ArrayOrNumber X>  \
  Array& operator symbol(X value)& {  \
    at() symbol std::move(value);     \
    return *this;                     \
  }
  SINTER_COMPOUND_ASSIGNMENTS(SINTER_DEFINE)
#undef SINTER_DEFINE

  /// Floats become integers by truncation, and saturate; NaN becomes 0. Integers wrap.
  template <class U>
  Array<U> astype() const {
    Array copy = *this;
    return detail::wrap<U>(detail::masked::astype(detail::Access::take_masked(copy), detail::dtype_of<U>));
  }

#define SINTER_DEFINE(name)                                      \
  template <class = void>                                        \
  auto name(const Axes& axes = none, KeepDims keep = {}) const { \
    return detail::methods::call_##name(*this, axes, keep);      \
  }
  SINTER_REDUCING_METHODS(SINTER_DEFINE)
#undef SINTER_DEFINE

  template <class = void>
  Array reshape(const Shape& shape) const {
    return detail::methods::call_reshape(*this, shape);
  }
  template <class = void>
  Array transpose(const Axes& axes = none) const {
    return detail::methods::call_transpose(*this, axes);
  }
  template <class = void>
  Array flatten() const {
    return reshape(-1);
  }
  /// Any copy is a value of its own, so this is only for those who are used to it.
  Array copy() const { return *this; }

  /// Evaluates the array and copies it into `values`, which must have its size.
  void copy_to(std::span<T> values) const { detail::download(settled(), values.data(), values.size(), "copy_to"); }

  /// Evaluates the array and returns its elements in row-major order.
  std::vector<T> to_vector() const {
    const detail::Handle* self = &settled();
    detail::eval({&self, 1});  // first, so that an array too large for the device fails there
    using Stored = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;
    std::vector<Stored> values = detail::host_vector<Stored>(size());
    detail::download(settled(), values.data(), values.size(), "to_vector");
    if constexpr (std::is_same_v<T, bool>) {
      std::vector<bool> bits = detail::host_vector<bool>(size());
      bits.assign(values.begin(), values.end());
      return bits;
    } else {
      return values;
    }
  }

  /// Evaluates an array of one element and returns it.
  T item() const {
    T value{};
    detail::download(settled(), &value, 1, "item");
    return value;
  }

  /// Prints as NumPy's `print` does.
  friend std::ostream& operator<<(std::ostream& out, const Array& array) {
    detail::print(out, array.settled());
    return out;
  }

 private:
  friend struct detail::Access;
  explicit Array(detail::Handle handle) : handle_(std::move(handle)) {}
  const detail::Handle& settled() const { return detail::masked::settled(handle_); }

  detail::Handle handle_;
};

#undef SINTER_COMPOUND_ASSIGNMENTS
#undef SINTER_REDUCING_METHODS

template <class U, class T>
Array<U> astype(Array<T> array) {
  return detail::wrap<U>(detail::masked::astype(detail::Access::take_masked(array), detail::dtype_of<U>));
}

}  // namespace sinter
