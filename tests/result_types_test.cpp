// A header states each result's type at compile time, and the library finds it again when it records the node.

#include <tuple>

#include "catch.hpp"
#include "graph/node.hpp"
#include "support.hpp"

namespace {

template <class T>
bool has_its_type(const sn::Array<T>& array) {
  return sn::detail::share(array)->op.type == sn::detail::dtype_of<T>;
}

/// The places of those that differ.
template <class... Arrays>
std::vector<int> wrong_types(const Arrays&... arrays) {
  std::vector<int> places;
  int place = 0;
  for (const bool is_right : {has_its_type(arrays)...}) {
    if (!is_right) places.push_back(place);
    ++place;
  }
  return places;
}

template <class T>
void check_result_types() {
  namespace la = sn::linalg;
  const auto a = sn::eye<T>(2);
  const auto v = sn::ones<T>({2});
  const auto b = sn::eye<float>(2);
  const auto w = sn::ones<float>({2});
  const std::vector<int> none;
  CHECK(wrong_types(sum(a), prod(a), mean(a), var(a), stddev(a), any(a), nansum(a), nanmean(a), nanvar(a), cumsum(a),
                    trace(a), count_nonzero(a), average(a, b), cov(a), corrcoef(a, b), real(a), imag(a),
                    angle(a)) == none);
  CHECK(wrong_types(matmul(a, b), dot(a, b), inner(a, b), outer(v, w), vecdot(a, b), tensordot(a, b), kron(a, b),
                    append(a, b), einsum("ij,jk", a, b), convolve(v, w), correlate(v, w), polyval(v, w), vander(v, 2),
                    trapezoid(a), trapezoid(a, w), gradient(v), interp(w, w, v), argsort(v), nan_to_num(a)) == none);
  CHECK(wrong_types(la::solve(a, b), la::solve_triangular(a, b), la::solve_tridiagonal(v, w, v, v), la::inv(a),
                    la::det(a), la::slogdet(a).sign, la::slogdet(a).logabsdet, la::cholesky(a), la::qr(a).Q,
                    la::norm(a), la::vector_norm(a), la::matrix_norm(a), la::matrix_power(a, 2)) == none);
  CHECK(wrong_types(sn::fft::fft(v), sn::fft::irfft(v), sn::fft::hfft(v), sn::fft::ifftn(a)) == none);
  // These wait, unless there is nothing to compute.
  const auto empty = sn::zeros<T>({0, 2, 2});
  CHECK(wrong_types(la::eigh(empty).eigenvalues, la::eigh(empty).eigenvectors, la::eig(empty).eigenvectors,
                    la::svd(empty).U, la::svd(empty).S, la::pinv(empty), la::matrix_rank(empty)) == none);
  if constexpr (sn::detail::Real<T>) {
    CHECK(wrong_types(min(a), argmax(a), median(a), quantile(a, 0.5), quantile(a, w), logsumexp(a), softmax(a),
                      expit(a), erfinv(a), sinc(a), cumulative_max(v), top_k(a, 1).indices, sn::fft::rfft(v),
                      histogram(a, 2, sn::Interval(0, 1)).edges,
                      histogram(a, 2, sn::Interval(0, 1), b).counts) == none);
  }
}

}  // namespace

TEST_CASE("a result has the type that its header states", "[api]") {
  NEEDS_DOUBLES;
  check_result_types<std::uint8_t>();
  check_result_types<sn::half>();
  check_result_types<std::complex<double>>();
}
