#pragma once

// One array over many processes, as blocks of its first axis.

#include <cstdint>
#include <memory>

#include "sinter/detail/mpi_api.hpp"
#include "sinter/sinter.hpp"

namespace sinter {
namespace detail {
class Link;
}

namespace mpi {

/// The ranks of a communicator. Each of them must make the same calls in the same order, from one thread at a time.
/// If a call fails on one rank, or the ranks disagree about it, or one has left, it throws on all.
class World {
 public:
  /// All ranks. It starts MPI unless the program has, and then also ends it when the process ends.
  /// The first world of a process spreads each machine's ranks over its devices, so make it before any array.
  World();
  /// Its messages travel on a duplicate, and so never meet the program's own.
  explicit World(MPI_Comm communicator);
  /// Tells the other ranks, and does not wait for them.
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  int rank() const;
  int size() const;
  /// Waits until each rank has come here, and has finished the work that it started.
  void barrier() const;

  /// This rank's block of the first axis, as in `numpy.array_split`. Of a lazy array, only that is ever computed.
  template <class T>
  Array<T> shard(const Array<T>& whole) const {
    return detail::wrap<T>(shard_rows(detail::share(whole)));
  }

  /// The ranks' blocks joined, on every rank. Single values are joined into a vector.
  template <class T>
  Array<T> gather(const Array<T>& block) const {
    return detail::wrap<T>(gather_rows(detail::share(block)));
  }

  /// The block between the `depth` rows before it and the `depth` after it. The border rules the outer ends.
  template <class T, detail::Number U = int>
  Array<T> halo(const Array<T>& block, std::int64_t depth, Border border = Border::constant, U value = 0) const {
    return detail::wrap<T>(add_halo(detail::share(block), depth, border, value));
  }

  /// The root's array, on every rank. The others give only its type, and may be empty.
  template <class T>
  Array<T> broadcast(const Array<T>& array, int root = 0) const {
    return detail::wrap<T>(from_root(detail::share(array), root));
  }

  /// Element by element over the ranks, with the same bits on each. Integers wrap, and masks are counted.
  template <class T>
  auto sum(const Array<T>& array) const {
    using Sum = std::conditional_t<std::is_same_v<T, bool>, std::int64_t, T>;
    return detail::wrap<Sum>(combine(detail::Reduction::sum, detail::share(astype<Sum>(array))));
  }

  /// NaN wins.
  template <detail::Real T>
  Array<T> max(const Array<T>& array) const {
    return detail::wrap<T>(combine(detail::Reduction::max, detail::share(array)));
  }

  template <detail::Real T>
  Array<T> min(const Array<T>& array) const {
    return detail::wrap<T>(combine(detail::Reduction::min, detail::share(array)));
  }

  /// Writes the blocks into one .npy file, whole or not at all. Each rank writes its own, so all must see the folder.
  template <class T>
  void save(const detail::Path& path, const Array<T>& block) const {
    save_rows(path.text, detail::share(block));
  }

  /// The block that `shard` would give of the array in a .npy file. Only that is read.
  template <class T>
  Array<T> load(const detail::Path& path) const {
    return detail::wrap<T>(load_rows(path.text, detail::dtype_of<T>));
  }

 private:
  detail::Handle shard_rows(const detail::Handle& whole) const;
  detail::Handle gather_rows(detail::Handle block) const;
  detail::Handle add_halo(const detail::Handle& block, std::int64_t depth, Border border, detail::Scalar value) const;
  detail::Handle from_root(const detail::Handle& array, int root) const;
  detail::Handle combine(detail::Reduction reduction, const detail::Handle& array) const;
  void save_rows(const std::string& path, const detail::Handle& block) const;
  detail::Handle load_rows(const std::string& path, detail::DType type) const;

  std::shared_ptr<detail::Link> link_;
};

}  // namespace mpi
}  // namespace sinter
