#pragma once

// NumPy's .npz archives of named arrays.

#include <string>
#include <vector>

#include "sinter/npy.hpp"

namespace sinter {

class NamedArray;

namespace detail {
Handle load_named(std::optional<DType> type, const Path& path, const std::string& name);
void savez(const Path& path, const std::vector<NamedArray>& arrays, bool compressed);
}  // namespace detail

/// An array of any type, with its name in an archive.
class NamedArray {
 public:
  template <class T>
  NamedArray(std::string name, const Array<T>& array) : NamedArray(std::move(name), detail::share(array)) {}
  NamedArray(std::string name, detail::Handle array) : name_(std::move(name)), array_(std::move(array)) {}

 private:
  friend void detail::savez(const detail::Path& path, const std::vector<NamedArray>& arrays, bool compressed);

  std::string name_;
  detail::Handle array_;
};

/// Reads one array of an archive, and converts it as for a .npy file.
template <class T>
Array<T> load(const detail::Path& path, const std::string& name) {
  return detail::wrap<T>(detail::load_named(detail::dtype_of<T>, path, name));
}

/// The names of an archive's arrays, in its order.
std::vector<std::string> npz_names(const detail::Path& path);

/// `savez("state.npz", {{"x", x}, {"step", step}})` writes an archive, whole or not at all.
inline void savez(const detail::Path& path, const std::vector<NamedArray>& arrays) {
  detail::savez(path, arrays, false);
}
inline void savez_compressed(const detail::Path& path, const std::vector<NamedArray>& arrays) {
  detail::savez(path, arrays, true);
}

}  // namespace sinter
