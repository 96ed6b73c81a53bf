#pragma once

// The way between Java's objects and the table's values. `Native.java` has reduced them to a few classes.

#include <jni.h>

#include "dynamic/value.hpp"
#include "resources.hpp"

namespace sinter::detail::java {

/// Java has an exception under way.
struct Thrown {};

/// Looks up what the rest needs. False if Java has thrown.
bool find_classes(JNIEnv* env);

class Converter {
 public:
  explicit Converter(JNIEnv* env) : env_(env) {}

  /// Whether it stands for a parameter's default.
  bool is_usual(jobject object) const;
  dynamic::Value value_of(jobject object);
  std::int64_t id_of(jobject resource) const;
  std::string text_of(jbyteArray utf8) const;
  jobject object_of(const dynamic::Value& value) const;
  jbyteArray bytes_of(std::string_view text) const;

  /// Raises, in Java, the exception that is being handled.
  void raise_current() const noexcept;

 private:
  template <class T>
  T checked(T result) const {
    if (env_->ExceptionCheck() != JNI_FALSE) throw Thrown();
    return result;
  }
  dynamic::Value tagged_value(jlongArray tagged) const;

  JNIEnv* env_;
  std::vector<std::shared_ptr<Generator>> generators_;
};

}  // namespace sinter::detail::java
