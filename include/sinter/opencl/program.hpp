#pragma once

// Programs in OpenCL C or SPIR-V, and their kernels.

#include <array>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sinter/opencl/arguments.hpp"

namespace sinter {

namespace detail::opencl {
class ProgramState;
}  // namespace detail::opencl

/// One of `define`, `include_path` and `build_flags`.
struct BuildOption {
  enum class Kind : std::uint8_t { macro, folder, flags };

  Kind kind;
  std::string text, value{};
};

/// Makes `name` stand for a type, so that one source serves many.
template <OpenClValue T>
BuildOption define(std::string name) {
  return {BuildOption::Kind::macro, std::move(name), OpenClType<T>::name()};
}

/// Makes `name` stand for an exact value, or for text.
template <OpenClValue T>
BuildOption define(std::string name, const T& value) {
  return {BuildOption::Kind::macro, std::move(name), OpenClType<T>::literal(value)};
}
inline BuildOption define(std::string name, std::string text) {
  return {BuildOption::Kind::macro, std::move(name), std::move(text)};
}

inline BuildOption include_path(const detail::Path& folder) { return {BuildOption::Kind::folder, folder.text}; }
/// For the driver's compiler, such as `-cl-fast-relaxed-math`.
inline BuildOption build_flags(std::string flags) { return {BuildOption::Kind::flags, std::move(flags)}; }

/// A kernel's text, and what the driver has made of it: PTX on NVIDIA.
struct KernelCode {
  std::string name, source, binary;
};

class Kernel {
 public:
  /// Queues a launch. A `Grid`, a `Queue` and an `After` may stand anywhere among the kernel's own arguments.
  /// With no grid, there is an item for each element of the first array or range.
  template <class... X>
  Event operator()(const X&... arguments) const {
    return launch(std::array<detail::LaunchArgument, sizeof...(X)>{detail::launch_argument(arguments)...});
  }

 private:
  friend class Program;
  Kernel(std::shared_ptr<detail::opencl::ProgramState> program, std::string_view name)
      : program_(std::move(program)), name_(name) {}
  Event launch(std::span<const detail::LaunchArgument> arguments) const;

  std::shared_ptr<detail::opencl::ProgramState> program_;
  std::string name_;
};

/// It is built for the current device at once, through both caches, and for another when it is first launched there.
class Program {
 public:
  template <std::same_as<BuildOption>... Options>
  explicit Program(std::string_view source, const Options&... options) : Program(of_text(source, {options...})) {}

  /// Includes are looked for beside the file that names them, and then on each `include_path`.
  template <std::same_as<BuildOption>... Options>
  static Program from_file(const detail::Path& path, const Options&... options) {
    return Program(of_file(path, {options...}));
  }

  /// Throws DeviceError where the device takes no SPIR-V.
  static Program from_spirv(std::span<const std::byte> module);

  Kernel operator[](std::string_view name) const;
  /// In the order of the alphabet.
  std::vector<std::string> kernels() const;
  /// With the macros and includes written out.
  KernelCode code() const;

 private:
  using State = std::shared_ptr<detail::opencl::ProgramState>;

  explicit Program(State state) : state_(std::move(state)) {}
  static State of_text(std::string_view source, const std::vector<BuildOption>& options);
  static State of_file(const detail::Path& path, const std::vector<BuildOption>& options);

  State state_;
};

/// Kernels of many programs, by name.
class ProgramSet {
 public:
  /// A name that the set has already is an error, and adds nothing.
  void add(const Program& program);

  template <std::same_as<BuildOption>... Options>
  void add(std::string_view source, const Options&... options) {
    add(Program(source, options...));
  }

  Kernel operator[](std::string_view name) const;
  std::vector<std::string> kernels() const;

 private:
  std::map<std::string, Program, std::less<>> programs_;
};

namespace detail {
std::vector<KernelCode> generated_code(std::span<const Handle* const> arrays);
}  // namespace detail

/// The kernels that `eval` would launch, in order. It builds them, and runs nothing.
template <class... T>
std::vector<KernelCode> generated_code(const Array<T>&... arrays) {
  return detail::generated_code(std::array<const detail::Handle*, sizeof...(T)>{&detail::Access::peek(arrays)...});
}

/// Writes `name.cl`, and `name.ptx` or `name.bin`, for each. The folder is made if need be.
void dump(const detail::Path& folder, const std::vector<KernelCode>& codes);

}  // namespace sinter
