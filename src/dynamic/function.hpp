#pragma once

// A function that is called by name, with values.

#include <span>
#include <utility>

#include "dynamic/argument.hpp"

namespace sinter::detail::dynamic {

struct Parameter {
  /// NumPy and the standard sometimes differ on it.
  std::string_view name, other_name;
  /// The default as Python spells it, or nothing.
  std::string_view spelled_default;
  Value default_value;
  Kind kind = Kind::anything;
  bool is_keyword_only = false;
  /// It takes the remaining positional arguments, as a list.
  bool is_variadic = false;
};

struct Keyword {
  std::string_view name;
  Value value;
};

class Function {
 public:
  /// The declaration is written as in Python, with a parameter for each of the body's:
  ///
  ///   linalg.qr(x, mode='reduced') -> Q R
  ///
  /// `a|b` gives a parameter two names. A last one named `device` is not passed on: the body runs with that device as
  /// the current one, and otherwise with that of the first array. After the arrow stand the names of several results;
  /// `list` where the standard wants one; `texts` for a list of those; or `in place` if the result is the first
  /// argument's new value.
  template <class Result, class... Parameters>
  Function(std::string_view declaration, std::string_view text, Result (*body)(Parameters...))
      : Function(declaration, text, {Convert<std::decay_t<Parameters>>::kind...}, kind_of_result<Result>(),
                 &convert_and_call<Result, Parameters...>, reinterpret_cast<Erased>(body)) {}

  /// A row of the table of operations, under this name.
  Function(std::string_view own_name, Opcode operation);

  /// It may move from the arguments.
  Value operator()(std::span<Value> positional, std::span<Keyword> keywords = {}) const;
  /// With a value for each parameter, and a list for a variadic one.
  Value run(std::span<Value> values) const;

  /// The parameter that a positional or a named argument goes to, or null.
  const Parameter* parameter_at(size_t position) const;
  const Parameter* parameter_named(std::string_view keyword) const;

  /// With its module, as `linalg.qr`.
  std::string_view name;
  std::string doc;
  std::vector<Parameter> parameters;
  Kind result;
  /// What follows the arrow.
  std::string_view results;
  /// Python has its own form of it, such as an operator or a loop over any state, and shows only that.
  bool is_dressed = false;
  /// Of an element-wise function.
  std::optional<Opcode> opcode;

  /// As Python spells it: `(x, mode='reduced')`.
  std::string signature() const;
  bool is_in_place() const { return results == "in place"; }
  bool takes_device() const { return !parameters.empty() && parameters.back().kind == Kind::device; }

 private:
  using Erased = void (*)();
  using Caller = Value (*)(const Function& function, std::span<Value> values);

  Function(std::string_view declaration, std::string_view text, std::initializer_list<Kind> kinds, Kind given,
           Caller caller, Erased body);

  template <class T>
  static constexpr Kind kind_of_result() {
    if constexpr (std::is_void_v<T> || std::is_same_v<T, Value>) {
      return std::is_void_v<T> ? Kind::nothing : Kind::anything;
    } else {
      return Convert<T>::kind;
    }
  }

  template <class Result, class... Parameters>
  static Value convert_and_call(const Function& function, std::span<Value> values) {
    const auto body = reinterpret_cast<Result (*)(Parameters...)>(function.body_);
    return [&]<size_t... i>(std::index_sequence<i...> /*places*/)->Value {
      if constexpr (std::is_void_v<Result>) {
        body(as<std::decay_t<Parameters>>(function.argument(values, i))...);
        return none;
      } else {
        return body(as<std::decay_t<Parameters>>(function.argument(values, i))...);
      }
    }
    (std::index_sequence_for<Parameters...>());
  }

  Argument argument(std::span<Value> values, size_t place) const;
  /// A value for each parameter.
  List bound(std::span<Value> positional, std::span<Keyword> keywords) const;

  Caller caller_;
  Erased body_ = nullptr;
  size_t positional_count_ = 0;
};

/// Applies an operation with NumPy's promotion. Throws TypeError where a C++ program would not compile.
Handle apply_typed(Opcode opcode, std::span<TypedOperand> operands);

}  // namespace sinter::detail::dynamic
