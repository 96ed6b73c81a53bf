#include "api/linalg/lapack.hpp"

#include <fmt/core.h>

#include <complex>

#include "api/host.hpp"
#include "base/containers.hpp"
#include "sinter/creation.hpp"
#include "sinter/error.hpp"

#ifdef SINTER_HAS_LAPACKE
#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>
#endif

namespace sinter::detail::matrices {

#ifdef SINTER_HAS_LAPACKE

bool has_lapack() { return true; }

namespace {

/// The routines count their work space in 32 bits.
constexpr int64_t max_lapack_elements = int64_t{1} << 28;

/// For each of a batch, some numbers on the host. They start as NaN.
template <class T>
class Stack {
 public:
  Stack(const Term& like, const Shape& each) : device_(device_of(like)), shape_(Shape{like.shape()[0]} + each) {
    values_ = host_vector<T>(element_count(shape_) + 1);  // LAPACK wants a pointer even to what it leaves alone
    std::fill(values_.begin(), values_.end(), T(NAN));
  }

  T* operator[](int64_t place) { return values_.data() + place * (element_count(shape_) / shape_[0]); }
  Handle uploaded() const { return upload_to(device_, dtype_of<T>, values_.data(), shape_); }

 private:
  Device device_;
  Shape shape_;
  std::vector<T> values_;
};

/// Calls `routine` with the place and the elements of each finite matrix.
template <class T, class Routine>
void for_each_matrix(const Batch& batch, const Term& matrices, Routine routine) {
  std::vector<T> all = matrices.read<T>();
  const auto each = static_cast<size_t>(matrices.extent(-2) * matrices.extent(-1));
  for (int64_t place = 0; place < batch.size(); ++place) {
    const std::span<T> own(all.data() + static_cast<size_t>(place) * each, each);
    if (!all_of(own, [](T value) { return std::isfinite(std::real(value)) && std::isfinite(std::imag(value)); }))
      continue;
    const lapack_int status = routine(place, own.data());
    if (status == LAPACK_WORK_MEMORY_ERROR || status == LAPACK_TRANSPOSE_MEMORY_ERROR)
      throw OutOfMemory("the host has no room for LAPACK's work");
    if (status != 0) batch.fail(place, "has values on which LAPACK does not converge");
  }
}

/// Calls `work` with a number of the matrices' element type, and the routine that is for it.
template <class Work, class... Routines>
Results with_routine(const Term& matrices, int64_t largest_result, Work work, Routines... routines) {
  if (std::max(matrices.extent(-2) * matrices.extent(-1), largest_result) > max_lapack_elements)
    throw ShapeError(fmt::format("LAPACK takes and gives matrices of at most 2^28 elements, which the shape {} exceeds",
                                 to_string(matrices.shape())));
  const std::tuple all(routines...);
  switch (matrices.type()) {
    case DType::f32: return work(float(), std::get<0>(all));
    case DType::f64: return work(double(), std::get<1>(all));
    case DType::c64: return work(std::complex<float>(), std::get<2>(all));
    default: return work(std::complex<double>(), std::get<3>(all));
  }
}

}  // namespace

Results lapack_eigh(const Batch& batch, const Term& matrices, bool with_vectors) {
  const auto size = static_cast<lapack_int>(matrices.extent(-1));
  const auto work = [&]<class T>(T /*type*/, auto routine) -> Results {
    Stack<PartOf<T>> values(matrices, {size});
    Stack<T> vectors(matrices, {with_vectors ? size : 0, size});
    for_each_matrix<T>(batch, triangle(matrices, 0, false), [&](int64_t place, T* a) {
      const lapack_int status = routine(LAPACK_ROW_MAJOR, with_vectors ? 'V' : 'N', 'L', size, a, size, values[place]);
      if (with_vectors) std::copy_n(a, int64_t{size} * size, vectors[place]);
      return status;
    });
    return {values.uploaded(), with_vectors ? vectors.uploaded() : nullptr};
  };
  return with_routine(matrices, 0, work, LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd);
}

Results lapack_eig(const Batch& batch, const Term& matrices, bool with_vectors) {
  const auto size = static_cast<lapack_int>(matrices.extent(-1));
  const auto work = [&]<class T>(T /*type*/, auto routine) -> Results {
    using Complex = std::complex<PartOf<T>>;
    Stack<Complex> values(matrices, {size}), vectors(matrices, {with_vectors ? size : 0, size});
    for_each_matrix<Complex>(batch, matrices, [&](int64_t place, Complex* a) {
      return routine(LAPACK_ROW_MAJOR, 'N', with_vectors ? 'V' : 'N', size, a, size, values[place], nullptr, size,
                     vectors[place], size);
    });
    return {values.uploaded(), with_vectors ? vectors.uploaded() : nullptr};
  };
  return with_routine(matrices, 0, work, LAPACKE_cgeev, LAPACKE_zgeev, LAPACKE_cgeev, LAPACKE_zgeev);
}

Results lapack_svd(const Batch& batch, const Term& matrices, bool with_vectors, bool full_matrices) {
  const auto rows = static_cast<lapack_int>(matrices.extent(-2)),
             columns = static_cast<lapack_int>(matrices.extent(-1));
  const lapack_int count = std::min(rows, columns);
  const lapack_int left = !with_vectors   ? 0
                          : full_matrices ? rows
                                          : count,
                   right = !with_vectors   ? 0
                           : full_matrices ? columns
                                           : count;
  const auto work = [&]<class T>(T /*type*/, auto routine) -> Results {
    Stack<PartOf<T>> values(matrices, {count});
    Stack<T> u(matrices, {rows, left}), vh(matrices, {right, columns});
    for_each_matrix<T>(batch, matrices, [&](int64_t place, T* a) {
      return routine(LAPACK_ROW_MAJOR,
                     !with_vectors   ? 'N'
                     : full_matrices ? 'A'
                                     : 'S',
                     rows, columns, a, columns, values[place], u[place], std::max(left, 1), vh[place], columns);
    });
    return {with_vectors ? u.uploaded() : nullptr, values.uploaded(), with_vectors ? vh.uploaded() : nullptr};
  };
  return with_routine(matrices, std::max(int64_t{rows} * left, int64_t{columns} * right), work, LAPACKE_sgesdd,
                      LAPACKE_dgesdd, LAPACKE_cgesdd, LAPACKE_zgesdd);
}

#else

bool has_lapack() { return false; }

namespace {

[[noreturn]] void fail_without_lapack(const Term& matrices) {
  throw Error(
      fmt::format("the eigenvalues or singular values of {} matrices of {} x {} need LAPACK; install liblapacke-dev, "
                  "and build sinter again",
                  name_of(matrices.type()), matrices.extent(-2), matrices.extent(-1)));
}

}  // namespace

Results lapack_eigh(const Batch& /*batch*/, const Term& matrices, bool /*with_vectors*/) {
  fail_without_lapack(matrices);
}
Results lapack_eig(const Batch& /*batch*/, const Term& matrices, bool /*with_vectors*/) {
  fail_without_lapack(matrices);
}
Results lapack_svd(const Batch& /*batch*/, const Term& matrices, bool /*with_vectors*/, bool /*full_matrices*/) {
  fail_without_lapack(matrices);
}

#endif

}  // namespace sinter::detail::matrices
