#pragma once

// Writes one OpenCL C 1.2 kernel: its statements, the arguments that they turn out to need, and their helpers.

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/target.hpp"
#include "emit/helpers.hpp"
#include "emit/value.hpp"
#include "ir/expr.hpp"
#include "ir/plan.hpp"

namespace sinter::jit {

class Writer {
 public:
  /// Sizes in one role share an argument if they are equal. Sharing across roles would let chance change the text.
  enum class Role : std::uint8_t { factor, offset, bound, divisor, shift };

  Writer(const Target& target, DType index_type) : target_(target), index_type_(index_type), helpers_(target) {}

  const Target& target() const { return target_; }
  DType index_type() const { return index_type_; }
  Helpers& helpers() { return helpers_; }

  /// As `type_name`, but a device without fp64 keeps doubles as their bits.
  std::string name(Type type);
  /// The type of an element in memory.
  DType stored_type(DType type) const;
  std::string stored_name(Type type) { return name(type.element == DType::boolean ? type.with(DType::u8) : type); }
  /// A vector type that needs only its element's alignment. Loading through it is much faster than `vload`.
  std::string unaligned_name(Type type);

  std::string fresh_name(char prefix) { return prefix + std::to_string(names_[prefix]++); }
  /// Names the value of a pure expression, unless an enclosing block has done so.
  Value define(Type type, const std::string& expression);
  bool is_defined(Type type, const std::string& expression) const;
  /// Names the value that an expression has now.
  Value snapshot(Type type, const std::string& expression);
  Value variable(Type type, const std::string& first);
  void line(const std::string& statement);
  void block(const std::string& header, const std::function<void()>& body);
  void barrier(bool is_global = false) {
    line(is_global ? "barrier(CLK_GLOBAL_MEM_FENCE);" : "barrier(CLK_LOCAL_MEM_FENCE);");
  }

  /// The number of the group.
  Value group();
  /// Arguments of the kernel. A size has no variables.
  Value size(const Index& value, Role role);
  Value unshared_size(const Index& value);
  Value scalar(NodeId node, DType type);
  /// The name of a buffer or an array, which is declared on first use.
  std::string pointer(const Memory* memory, bool writes = false);

  Kernel finish(const std::string& schedule, int64_t groups, int group_size);

 private:
  struct Declared {
    KernelText::Declaration declaration;
    Argument argument;
  };

  const Target& target_;
  DType index_type_;
  Helpers helpers_;
  KernelText text_;
  int64_t local_bytes_ = 0;
  std::map<char, int> names_;
  std::vector<std::unordered_map<std::string, std::string>> defined_{1};  // for each open block
  std::vector<Declared> parameters_;
  std::map<std::pair<Role, Index>, std::string> sizes_;
  std::map<NodeId, std::string> scalars_;
  std::unordered_map<const Memory*, std::string> pointers_;
  std::vector<const Memory*> buffers_, read_, written_;
};

}  // namespace sinter::jit
