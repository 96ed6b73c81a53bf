#pragma once

// The kernel IR and schedules as text, for dumps.

#include <string>
#include <unordered_map>

#include "ir/schedule.hpp"

namespace sinter::jit {

/// Writes a line for each expression, once, and names them in the order in which it meets them.
class Printer {
 public:
  void line(const std::string& statement);
  /// The lines that `body` writes are indented under the header.
  void block(const std::string& header, const std::function<void()>& body);

  /// Writes what is new under `roots`.
  void define(const Exprs& roots);
  void store(const Stores& stores);
  /// Of an expression that has been defined, or of a memory.
  std::string name(Expr expr) const;
  std::string name(const Memory* memory);

  const std::string& text() const { return text_; }

 private:
  std::string head(Expr expr);

  std::string text_;
  size_t depth_ = 0;
  std::unordered_map<Expr, std::string> names_;
  size_t named_ = 0;
  Memories arrays_;
};

/// `i0 < 100`, or `i0 in begin .. end by step`.
std::string to_string(const Axis& axis);
std::string to_string(const KernelIR& ir);
std::string to_string(const Schedule& schedule);

}  // namespace sinter::jit
