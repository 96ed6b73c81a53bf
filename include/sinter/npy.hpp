#pragma once

// NumPy's .npy files. A path is a string or a std::filesystem::path.

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "sinter/array.hpp"

namespace sinter {
namespace detail {

/// A path in UTF-8. It accepts std::filesystem::path without including its heavy header.
struct Path {
  template <std::convertible_to<std::string_view> S>
  Path(const S& path) : text(std::string_view(path)) {}

  template <class P>
  requires requires(const P& path) { path.u8string(); }
  Path(const P& path) {
    for (const auto byte : path.u8string()) text.push_back(static_cast<char>(byte));
  }

  std::string text;
};

/// With no type, the file's own.
Handle load(std::optional<DType> type, const Path& path);
void save(const Path& path, DType type, const Handle& array);

}  // namespace detail

/// Reads a .npy file. Another element type is converted only if no value of that type can change.
template <class T>
Array<T> load(const detail::Path& path) {
  return detail::wrap<T>(detail::load(detail::dtype_of<T>, path));
}

/// Writes a .npy file, whole or not at all.
template <class T>
void save(const detail::Path& path, const Array<T>& array) {
  detail::save(path, detail::dtype_of<T>, detail::Access::peek(array));
}

}  // namespace sinter
