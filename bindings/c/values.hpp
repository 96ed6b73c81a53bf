#pragma once

// The way between the C ABI's objects and the table's values.

#include "dynamic/value.hpp"
#include "sinter/random.hpp"
#include "sinter/sinter.h"

struct sinter_array {
  sinter::detail::Handle handle;
};

struct sinter_generator {
  sinter::Generator generator;
};

namespace sinter::detail::c {

[[noreturn]] void throw_null(const char* what);

template <class T>
T& required(T* pointer, const char* what) {
  if (pointer == nullptr) throw_null(what);
  return *pointer;
}

/// The failure of a loop's body, which passes through the loop as it is.
struct BodyFailed {
  sinter_status status;
};

DType type_from(std::int64_t code);
Device device_from(std::uint64_t number);
dynamic::Value value_from(const sinter_value& value, int depth = 0);

}  // namespace sinter::detail::c
