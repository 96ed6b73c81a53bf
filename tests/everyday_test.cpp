// Lines as a NumPy user would type them. Each is followed by what NumPy prints for it.

#include <sstream>

#include "support.hpp"

namespace {

template <class T>
std::string printed(const T& value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

}  // namespace

#define PRINTS(text, ...) CHECK(printed(__VA_ARGS__) == (text))

TEST_CASE("new arrays have NumPy's types", "[api]") {
  NEEDS_DOUBLES;
  PRINTS("[[0. 0. 0.]\n [0. 0. 0.]]", sn::zeros({2, 3}));
  PRINTS("[1. 1.]", sn::ones(2));
  PRINTS("[0.  0.5 1. ]", sn::linspace(0, 1, 3));
  PRINTS("[0 1 2]", sn::arange(3));
  PRINTS("[0.  0.4 0.8]", sn::arange(0, 1, 0.4));
  PRINTS("[[1. 0.]\n [0. 1.]]", sn::identity(2));
  PRINTS("[7 7]", sn::full(2, 7));
  PRINTS("[  1.  10. 100.]", sn::logspace(0, 2, 3));
  PRINTS("[1.  2.5]", sn::array({1, 2.5}));
  PRINTS("[[1 2]\n [3 4]]", sn::array({{1, 2}, {3, 4}}));
  PRINTS("[[1.  2.5]\n [3.  4. ]]", sn::array({{1, 2.5}, {3, 4}}));
  PRINTS("[ True False]", sn::array({true, false}));
  CHECK(has(error_of<sn::ShapeError>([] { sn::array({{1, 2}, {3}}); }), "differ in length"));

  sn::Generator rng(1), same(1);
  CHECK(rng.normal({5}).to_vector() == same.normal<double>({5}).to_vector());
  CHECK(rng.integers(5, 0, 9).to_vector() == same.integers<std::int64_t>({5}, 0, 9).to_vector());
}

TEST_CASE("draws take arrays as parameters", "[api]") {
  NEEDS_DOUBLES;
  sn::Generator rng(1), same(1);
  const auto centres = sn::array({-1.0, 10.0});
  CHECK(sn::array_equal(rng.normal({9, 2}, centres, 0.5), same.normal({9, 2}) * 0.5 + centres));
  CHECK(sn::array_equal(rng.uniform({9, 2}, centres, 12), same.uniform({9, 2}) * (12 - centres) + centres));
  CHECK(has(error_of<sn::Error>([&] { rng.normal({2}, 0, centres).to_vector(); }), "sigma"));
  CHECK(has(error_of<sn::Error>([&] { rng.uniform({2}, centres, 0).to_vector(); }), "low must not exceed high"));
}

TEST_CASE("arrays have NumPy's common methods", "[api]") {
  const auto a = sn::arange(6).reshape({2, 3});
  PRINTS("15", a.sum());
  PRINTS("[1. 4.]", a.mean(1));
  PRINTS("[[3 4 5]]", a.max(0, sn::keepdims));
  PRINTS("[2 2]", a.argmax(-1));
  PRINTS("True", (a > 4).any());
  PRINTS("[0 3 1 4 2 5]", a.transpose().flatten());
  PRINTS("5", a[1][-1]);
  PRINTS("4.5", a[a > 3].mean());
  auto b = a.copy();
  b.at(0) = 9;
  PRINTS("[9 9 9 3 4 5 0 1 2]", sn::append(b, a[0]));
}

TEST_CASE("numbers and braces stand for small arrays", "[api]") {
  NEEDS_DOUBLES;
  const auto v = sn::array({1.0, 2.0, 4.0});
  PRINTS("[1.1 3.8]", sn::quantile(v, {0.05, 0.95}));
  PRINTS("[1.5 3. ]", sn::percentile(v, {25, 75}, 0));
  PRINTS("[4. 1.]", sn::take(v, {2, 0}));
  PRINTS("[ True False  True]", sn::isin(v, {1, 4}));
  PRINTS("[1 2]", sn::histogram(v, {0, 2, 5}).counts);
  PRINTS("[1 2 2]", sn::digitize(v, {0, 1.5}));
  PRINTS("[ 5. 10. 40.]", sn::interp(v, {0, 2, 4}, {0, 10, 40}));
  PRINTS("10.0", sn::interp(3, v, v * v));
  PRINTS("[ 0.  3. 15.]", sn::polyval({1, 0, -1}, v));
  PRINTS("12.0", sn::polyval(v, 2));
  PRINTS("[1. 2. 4. 8.]", sn::append(v, 8));
  PRINTS("[2. 4.]", sn::split(v, {1})[1]);
  PRINTS("[2.]", sn::split(v, 3)[1]);
}

TEST_CASE("everyday functions have NumPy's names", "[api]") {
  NEEDS_DOUBLES;
  using namespace std::complex_literals;
  const auto v = sn::array({1.0, 2.0, 4.0});
  const auto a = sn::diag(v) + 1;
  PRINTS("[0.33 0.67 1.33]", sn::round(v / 3, 2));
  PRINTS("[100. 200. 500.]", sn::round(v * 120, -2));
  PRINTS("[ 1.  4. 16.]", sn::power(v, 2));
  PRINTS("[1. 2. 1.]", sn::mod(sn::absolute(-v), 3));
  PRINTS("[45. 45. 45.]", sn::rad2deg(sn::arctan2(v, v)));
  PRINTS("[1. 1. 1.]", sn::abs(sn::exp(1i * v)));
  PRINTS("[1 2]", sn::where(v > 1)[0]);
  PRINTS("[2 1]", sn::stack(sn::unravel_index(sn::array({7})[0], {3, 3})));
  PRINTS("[1. 2. 4. 1. 2. 4.]", sn::concatenate({v, v}));
  PRINTS("[[1. 1.]\n [1. 2.]\n [1. 4.]]", sn::column_stack({sn::ones(3), v}));
  PRINTS("[-2.  3. -1.]", sn::cross(v, sn::ones(3)));
  PRINTS("3.0", sn::average(v, v));
  PRINTS("[1. 2. 4.]", sn::linalg::solve(a, sn::dot(a, v)));
  PRINTS("[1. 2. 4.]", sn::linalg::lstsq(a, sn::dot(a, v)).solution);
  PRINTS("7.0", sn::linalg::norm(a, INFINITY));
  PRINTS("[1. 2. 4.]", sn::fft::irfft(sn::fft::rfft(v), 3));
  PRINTS("10.0", sn::einsum("ii", a));
  PRINTS("[ 7. 10. 18.]", sn::einsum("ij,j", a, sn::array({1, 2, 3})));
  PRINTS("[2 1]", sn::top_k(v, 2).indices);
  CHECK(has(error_of<sn::IndexError>([] { sn::unravel_index(sn::array({9}), {3, 3})[0].to_vector(); }), "9"));
  PRINTS("3 launches, 2 compiles, 1 disk hits; 4 bytes in use, 5 at the peak, 6 pooled", sn::Stats{3, 2, 1, 4, 5, 6});
}
