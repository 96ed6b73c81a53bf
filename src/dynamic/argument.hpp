#pragma once

// How a value becomes a parameter of a C++ function. The parameter's type says what it accepts.

#include <optional>
#include <string_view>

#include "dynamic/value.hpp"

namespace sinter::detail::dynamic {

/// What a parameter takes, or a function gives, as far as other languages' types care.
enum class Kind : std::uint8_t {
  nothing,
  array,
  operand,  // an array or a number
  arrays,
  flag,
  integer,
  integers,  // one, or a list
  real,
  number,  // an integer or a float, and which it is matters
  text,
  type,
  device,
  generator,
  body,
  anything,
};

struct Argument {
  Value& value;
  std::string_view function, name;

  /// Throws TypeError: "sum: axis must be `wanted`, not a string".
  [[noreturn]] void refuse(std::string_view wanted) const;
  /// The same parameter, for one of its items.
  Argument with(Value& item) const { return {item, function, name}; }
};

/// An array whose element type `allows` must hold for.
template <bool (*allows)(DType)>
struct ArrayOf {
  operator Handle() const { return array; }
  Handle array;
};
constexpr bool is_real(DType type) { return !is_complex(type); }
constexpr bool is_whole(DType type) { return !is_inexact(type); }
using RealArray = ArrayOf<is_real>;
using WholeArray = ArrayOf<is_whole>;
using FloatArray = ArrayOf<is_float>;

/// An array for the functions of `masked`.
struct MaybeMasked {
  Handle array;
};

/// An operand that knows its type. An array in it may be masked.
struct TypedOperand {
  Operand operand;
  OperandType type;

  /// For any function that is not one of `masked`.
  Operand settled() const;
};

/// Takes the text before the first `mark` from `text`, and the mark too.
std::string_view take_until(std::string_view& text, std::string_view mark);

/// The choices of an enumeration, in its order, with spaces between.
template <class Enum>
inline constexpr std::string_view choices;
size_t choice_of(const Argument& argument, std::string_view words);

template <class T>
struct Convert;

#define SINTER_CONVERT(Type, of_kind)           \
  template <>                                   \
  struct Convert<Type> {                        \
    static constexpr Kind kind = Kind::of_kind; \
    static Type from(const Argument& argument); \
  };
SINTER_CONVERT(Handle, array)
SINTER_CONVERT(MaybeMasked, array)
SINTER_CONVERT(std::vector<Handle>, arrays)
SINTER_CONVERT(TypedOperand, operand)
SINTER_CONVERT(Operand, operand)
SINTER_CONVERT(Literal, number)
SINTER_CONVERT(bool, flag)
SINTER_CONVERT(KeepDims, flag)
SINTER_CONVERT(std::int64_t, integer)
SINTER_CONVERT(int, integer)
SINTER_CONVERT(double, real)
SINTER_CONVERT(Shape, integers)
SINTER_CONVERT(Axes, integers)
SINTER_CONVERT(std::vector<std::int64_t>, integers)
SINTER_CONVERT(std::string, text)
SINTER_CONVERT(DType, type)
SINTER_CONVERT(Device, device)
SINTER_CONVERT(Generator*, generator)
SINTER_CONVERT(Callback, body)
SINTER_CONVERT(List, anything)
#undef SINTER_CONVERT

/// For a parameter that may be one of several things, and is converted once that is known.
template <>
struct Convert<Argument> {
  static constexpr Kind kind = Kind::anything;
  static Argument from(const Argument& argument) { return argument; }
};

template <class T>
T as(const Argument& argument) {
  return Convert<T>::from(argument);
}

Handle array_of(const Argument& argument, bool (*allows)(DType));

template <bool (*allows)(DType)>
struct Convert<ArrayOf<allows>> {
  static constexpr Kind kind = Kind::array;
  static ArrayOf<allows> from(const Argument& argument) { return {array_of(argument, allows)}; }
};

template <class T>
struct Convert<std::optional<T>> {
  static constexpr Kind kind = Convert<T>::kind;
  static std::optional<T> from(const Argument& argument) {
    return argument.value.is_none() ? std::nullopt : std::optional<T>(as<T>(argument));
  }
};

template <class Enum>
requires(!choices<Enum>.empty()) struct Convert<Enum> {
  static constexpr Kind kind = Kind::text;
  static Enum from(const Argument& argument) { return static_cast<Enum>(choice_of(argument, choices<Enum>)); }
};

template <>
inline constexpr std::string_view choices<Border> = "constant edge reflect symmetric wrap";

}  // namespace sinter::detail::dynamic
