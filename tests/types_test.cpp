// What only the headers decide: questions about types, halves and complex numbers on the host, and Eigen's types.

#include <bit>
#include <sinter/eigen.hpp>

#include "support.hpp"

namespace {

using Complex = std::complex<float>;
using sn::half, sn::TypeKind;

static_assert(std::is_same_v<sn::result_type<std::int8_t, std::uint8_t, sn::Array<half>>, float>);
static_assert(std::is_same_v<sn::result_type<int, Complex>, std::complex<double>>);
static_assert(sn::can_cast<std::uint8_t, half>() && sn::can_cast<float, Complex>() && sn::can_cast<long, double>());
static_assert(!sn::can_cast<int, float>() && !sn::can_cast<Complex, double>() && !sn::can_cast<int, unsigned>());
static_assert(sn::isdtype<half>(TypeKind::real_floating) && sn::isdtype<unsigned>(TypeKind::integral));
static_assert(!sn::isdtype<bool>(TypeKind::numeric) && !sn::isdtype<Complex>(TypeKind::real_floating));
static_assert(sn::finfo<Complex>().bits == 32 && sn::finfo<double>().eps == 0x1p-52);
static_assert(sn::iinfo<std::int8_t>().min == -128 && sn::iinfo<std::uint16_t>().max == 65535);
static_assert(std::is_same_v<decltype(sn::Array<half>() * 2.0), sn::Array<half>>);
static_assert(std::is_same_v<decltype(sn::Array<float>() * std::complex<double>()), sn::Array<Complex>>);
static_assert(std::is_same_v<decltype(abs(sn::Array<Complex>())), sn::Array<float>>);

}  // namespace

TEST_CASE("a half on the host rounds as Eigen's does", "[api]") {
  int wrong = 0;
  for (std::uint32_t bits = 0; bits < 0xff800000; bits += 0x1000 - (bits >> 12) % 2) {
    const auto value = std::bit_cast<float>(bits);
    if (!std::isnan(value) &&
        std::bit_cast<std::uint32_t>(float{half(value)}) != std::bit_cast<std::uint32_t>(float{Eigen::half(value)}))
      ++wrong;
  }
  CHECK(wrong == 0);
  CHECK(std::isnan(half(NAN)));
  CHECK(sn::finfo<half>().max == 65504);
  CHECK(sn::finfo<half>().eps == 0x1p-10);
  CHECK(sn::finfo<half>().smallest_normal == 0x1p-14);
}

TEST_CASE("halves and complex numbers are elements like any other", "[api]") {
  auto z = sn::array<Complex>({Complex(1, 2), 3});
  z *= Complex(0, 1);
  z.at(1) = Complex(5, -5);
  CHECK(z.to_vector() == std::vector<Complex>{{-2, 1}, {5, -5}});
  CHECK(sn::sum(sn::asarray<half>({2048, 1.0F, half(1)})).item() == 2050);
  CHECK((sn::asarray(std::vector<half>{2048}) + 1).item() == 2048);
  CHECK(sn::empty<half>({2, 0}).shape() == sn::Shape{2, 0});
  CHECK(sn::broadcast_shapes({{2, 1}, {3}, {}}) == sn::Shape{2, 3});
  CHECK(sn::eye<int>(2).to_vector() == Ints{1, 0, 0, 1});
  CHECK(has(error_of<sn::Error>([] { sn::full<float>(1, Complex(1, 1)); }), "a complex number does not fit float32"));
}

TEST_CASE("m(i, j) is a(i, j), whatever Eigen's layout", "[api]") {
  Eigen::MatrixXf m(3, 4);
  m << 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11;
  const Eigen::Array<float, 3, 4, Eigen::RowMajor> by_rows = m;
  const auto same = [](const auto& dense) {
    const sn::Array<float> a = sn::eigen::from(dense);
    Floats expected;
    for (Eigen::Index i = 0; i < dense.rows(); ++i) {
      for (Eigen::Index j = 0; j < dense.cols(); ++j) expected.push_back(dense(i, j));
    }
    return a.to_vector() == expected &&
           a.shape() == (dense.IsVectorAtCompileTime ? sn::Shape{dense.size()} : sn::Shape{dense.rows(), dense.cols()});
  };
  CHECK(same(m));
  CHECK(same(by_rows));
  CHECK(same(m.transpose()));
  CHECK(same(m.block(1, 1, 2, 2)));
  CHECK(same(m.row(1)));
  CHECK(same(by_rows.col(2)));
  CHECK(same(2 * by_rows + 1));
  CHECK(same(m * m.transpose()));
  CHECK(same(Eigen::Map<const Eigen::MatrixXf, 0, Eigen::Stride<6, 2>>(m.data(), 3, 2)));
  CHECK(same(Eigen::MatrixXf(0, 2)));

  const auto a = sn::reshape(sn::arange<float>(12), {3, 4});
  CHECK(sn::eigen::to_matrix(a) == m);
  CHECK((sn::eigen::to<Eigen::Array<float, 3, 4, Eigen::RowMajor>>(a) == by_rows).all());
  CHECK(sn::eigen::to<Eigen::RowVectorXf>(a(1)) == m.row(1));
  sn::eigen::copy(-a(slice(2), slice(2)), m.block(1, 2, 2, 2));
  sn::eigen::copy(a(2), m.row(0));
  CHECK(sn::eigen::from(m).to_vector() == Floats{8, 9, 10, 11, 4, 5, 0, -1, 8, 9, -4, -5});
  CHECK(has(error_of<sn::ShapeError>([&] { sn::eigen::to<Eigen::Matrix3f>(a); }),
            "(3, 4) does not fit a matrix of shape (3, 3)"));
  CHECK(has(error_of<sn::ShapeError>([&] { sn::eigen::copy(a, m.transpose()); }),
            "(3, 4) does not fit a matrix of shape (4, 3)"));
}

TEST_CASE("complex and half matrices make the round trip", "[api]") {
  const Eigen::Matrix2cf z = Eigen::Matrix2cf::Random();
  CHECK(sn::eigen::to<Eigen::Matrix2cf>(sn::conj(sn::eigen::from(z))) == z.conjugate());
  const Eigen::Matrix<Eigen::half, 2, 1> h(Eigen::half(0.5F), Eigen::half(3));
  CHECK(sn::eigen::to_matrix(sn::eigen::from(h)) == h);
}
