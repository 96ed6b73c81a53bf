#pragma once

// What a call from C, Python or Java takes and gives.

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "sinter/detail/untyped.hpp"

namespace sinter {
class Generator;
}

namespace sinter::detail::dynamic {

/// A number on the host. A weak one takes the type of the arrays beside it, as Python's and C++'s own numbers do.
struct Literal {
  Scalar value;
  DType type;
  bool is_weak = true;
};

/// Elements on the host. They are uploaded once the call's device is known.
struct Upload {
  std::function<Handle()> run;
};

class Value;
using List = std::vector<Value>;
/// A loop's body or condition. It takes lists of arrays, and gives one.
using Callback = std::function<Value(List)>;

class Value {
 public:
  Value(None /*nothing*/ = none) {}
  Value(bool flag) : held_(Literal{flag, DType::boolean}) {}
  Value(std::int64_t integer) : held_(Literal{integer, DType::i64}) {}
  Value(double real) : held_(Literal{real, DType::f64}) {}
  Value(Literal number) : held_(number) {}
  Value(Handle array) : held_(std::move(array)) {}
  Value(Upload elements) : held_(std::move(elements)) {}
  Value(std::string text) : held_(std::move(text)) {}
  Value(const char* text) : held_(std::string(text)) {}
  Value(List items) : held_(std::move(items)) {}
  Value(DType type) : held_(type) {}
  Value(const slice& part) : held_(part) {}
  Value(Ellipsis rest) : held_(rest) {}
  Value(Device device) : held_(device) {}
  Value(Generator* generator) : held_(generator) {}
  Value(Callback body) : held_(std::move(body)) {}
  Value(const std::vector<Handle>& arrays);
  Value(const Shape& shape);
  // Out of line, since every function of the table needs them.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  /// Null if it holds something else.
  template <class T>
  T* get() {
    return std::get_if<T>(&held_);
  }
  template <class T>
  const T* get() const {
    return std::get_if<T>(&held_);
  }
  bool is_none() const { return get<None>() != nullptr; }

  /// For messages: "a list".
  const char* description() const;

 private:
  std::variant<None, Literal, Handle, Upload, std::string, List, DType, slice, Ellipsis, Device, Generator*, Callback>
      held_;
};

/// Throws ShapeError for a list that lies within too many others, as one that holds itself does.
void check_depth(int depth);

/// An array's element type. It does not gather what a mask selects.
DType type_of(const Handle& array);
/// Whether it stands for what a mask selects, and so has no shape until it is settled.
bool is_masked(const Handle& array);

/// Elements that another language holds, as an array on the current device. Any byte but 0 is a true bool.
Handle upload_bytes(DType type, const Shape& shape, const void* data, size_t bytes);
/// Throws ShapeError unless the array takes just so many bytes.
void download_into(const Handle& array, void* data, size_t bytes);

/// An array of numbers, of arrays, or of lists of those, on the current device. Numbers are converted to `type`.
Handle to_array(Value value, const DType* type = nullptr);

/// Converts the arrays to the type that they promote to.
std::vector<Handle> in_one_type(std::vector<Handle> arrays);

}  // namespace sinter::detail::dynamic
