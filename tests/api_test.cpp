// The typed faces: spellings, result types, value semantics and errors. tests/numpy checks the values.

#include <array>
#include <filesystem>
#include <limits>
#include <locale>
#include <sstream>

#include "scratch_folder.hpp"
#include "support.hpp"

namespace {

using sn::Array;
using U8 = std::uint8_t;

template <class T>
Array<T> some();

template <class Result, class T>
constexpr bool gives = std::is_same_v<Result, Array<T>>;

static_assert(gives<decltype(some<float>() * 2.0), float>);
static_assert(gives<decltype(some<U8>() + 1), U8>);
static_assert(gives<decltype(some<U8>() / 255.0F), float>);
static_assert(gives<decltype(some<U8>() * 0.5), double>);
static_assert(gives<decltype(some<bool>() + 1), std::int64_t>);
static_assert(gives<decltype(some<int>() / some<int>()), double>);
static_assert(gives<decltype(some<int>() + some<float>()), double>);
static_assert(gives<decltype(some<int>() + some<unsigned>()), std::int64_t>);
static_assert(gives<decltype(sqrt(some<U8>())), float>);
static_assert(gives<decltype(1 < some<double>() && !some<bool>()), bool>);
static_assert(gives<decltype(where(some<bool>(), 1.0F, 0)), float>);
static_assert(gives<decltype(clip(some<U8>(), 0, none)), U8>);
static_assert(gives<decltype(sum(some<U8>())), std::uint64_t>);
static_assert(gives<decltype(mean(some<bool>())), double>);
static_assert(gives<decltype(argmax(some<float>(), 0)), std::int64_t>);

template <class A>
concept AssignsToSlice = requires(A a) {
  a(0) = a;
};
template <class A>
concept HasLogicalAnd = requires(A a, A b) {
  a&& b;
};
static_assert(!AssignsToSlice<Array<float>>);
static_assert(HasLogicalAnd<Array<bool>> && !HasLogicalAnd<Array<int>>);
static_assert(!std::is_constructible_v<bool, Array<bool>> && !std::is_constructible_v<Array<int>, sn::Shape>);

}  // namespace

TEST_CASE("arrays come from braces and ranges", "[api]") {
  CHECK(sn::array<int>({{1, 2}, {3, 4}}).shape() == sn::Shape{2, 2});
  CHECK(sn::array<int>({{1}, {2}}).shape() == sn::Shape{2, 1});
  CHECK(sn::array<float>({1, 2, 3}).to_vector() == Floats{1, 2, 3});
  CHECK(sn::array<int>({1, 2, 3, 4}, {2, 2})(1).to_vector() == Ints{3, 4});
  CHECK(sn::array<int>({}).size() == 0);

  Ints values{1, 2, 3, 4, 5, 6};
  const auto a = sn::array(values, {values.size() / 3, 3});
  std::fill(values.begin(), values.end(), 0);
  CHECK(a.to_vector() == Ints{1, 2, 3, 4, 5, 6});
  CHECK((a.ndim() == 2 && a.size() == 6 && a.shape()[1] == 3));
  a.copy_to(values);
  CHECK(values.back() == 6);
  CHECK(sn::array<float>(std::array{1.5, 2.5}).to_vector() == Floats{1.5, 2.5});
  CHECK(sn::array(std::vector{true, false}).to_vector() == std::vector{true, false});
  CHECK(Array<long long>(sn::array<std::int64_t>({7})).item() == 7);
}

TEST_CASE("subscripts and rearrangements have NumPy's spellings", "[api]") {
  const auto a = sn::array<int>({{0, 1, 2, 3}, {4, 5, 6, 7}});
  CHECK(a(1, slice(2, -1)).to_vector() == Ints{6});
  CHECK(a(slice(), newaxis).shape() == sn::Shape{2, 1, 4});
  CHECK(a(slice(none, none, -1))(ellipsis, 0).to_vector() == Ints{4, 0});
  CHECK(a(std::size_t{1}, slice(std::size_t{2})).to_vector() == Ints{4, 5});
  CHECK(sn::reshape(a, {4, -1}).shape() == sn::Shape{4, 2});
  CHECK(sn::squeeze(sn::expand_dims(a, {0, -1})).shape() == a.shape());
  CHECK(sn::concat({a, a}, 1).shape() == sn::Shape{2, 8});
  CHECK(sn::pad(a, 2, sn::Border::reflect).shape() == sn::Shape{6, 8});
  CHECK(sn::pad(a, {{0, 1}, {2, 0}}).shape() == sn::Shape{3, 6});
  CHECK(sn::pad(a(0), {1, 0}, sn::Border::constant, 9).to_vector() == Ints{9, 0, 1, 2, 3});
  CHECK(sn::sum(a, {0, 1}).shape() == sn::Shape{});
  CHECK(sn::max(a, -1, sn::keepdims).shape() == sn::Shape{2, 1});
  CHECK(sn::max(a, sn::keepdims).shape() == sn::Shape{1, 1});
  CHECK(sn::var(a, 0, sn::Correction{1}).to_vector() == std::vector<double>(4, 8));
}

TEST_CASE("a write changes only the variable that it is made through", "[api]") {
  auto a = sn::array<int>({1, 2, 3});
  const auto copy = a;
  const auto part = a(slice(0, 2));
  const auto pending = a * 2;
  a.at(0) = 9;
  a.at(slice(1, none)) += 1;
  CHECK(a.to_vector() == Ints{9, 3, 4});
  CHECK(copy.to_vector() == Ints{1, 2, 3});
  CHECK(part.to_vector() == Ints{1, 2});
  CHECK(pending.to_vector() == Ints{2, 4, 6});
}

TEST_CASE("errors name the operation and the values, and leave arrays usable", "[api]") {
  auto a = sn::array<int>({{1, 2, 3}, {4, 5, 6}});
  const auto b = sn::array<int>({1, 2});
  const auto shape_error = error_of<sn::ShapeError>;
  CHECK(shape_error([&] { a + b; }) == "add: the shapes (2, 3) and (2,) do not broadcast");
  CHECK(shape_error([&] { a.at(0) = b; }) == "at: the shape (2,) does not broadcast to the part's shape (3,)");
  CHECK(has(shape_error([&] { a += sn::zeros<int>({2, 2, 3}); }), "(2, 2, 3)"));
  CHECK(shape_error([&] { sn::reshape(a, {4, -1}); }) == "reshape: the shape (2, 3) cannot become (4, -1)");
  CHECK(shape_error([&] { sn::sum(a, 2); }) == "sum: axis 2 is out of range for the shape (2, 3)");
  CHECK(has(shape_error([&] { sn::sum(a, {0, -2}); }), "twice"));
  CHECK(has(shape_error([&] { sn::concat({a, b}); }), "(2, 3) and (2,)"));
  CHECK(has(shape_error([&] { sn::broadcast_to(a, {3}); }), "(2, 3) does not broadcast to (3,)"));
  CHECK(has(shape_error([&] { sn::permute_dims(a, {0}); }), "each axis"));
  CHECK(has(shape_error([&] { sn::pad(a, -1); }), "(-1, -1)"));
  CHECK(has(shape_error([&] { a.item(); }), "has 6 elements, not 1"));
  CHECK(has(shape_error([] { sn::array<int>({{1, 2}, {3}}); }), "(2,) and (1,)"));
  CHECK(has(shape_error([] { sn::array(Ints(5), {2, 3}); }), "5 values"));
  CHECK(has(shape_error([] { sn::zeros<int>({2, -3}); }), "negative"));
  CHECK(has(shape_error([] { sn::zeros<int>({1LL << 40, 1LL << 40}); }), "2^56"));
  CHECK(has(shape_error([] { sn::zeros<int>(Ints(16, 1))(newaxis); }), "at most 16 axes"));
  CHECK(error_of<sn::IndexError>([&] { a(0, 3); }) == "index 3 is out of range for axis 1 of the shape (2, 3)");
  CHECK(has(error_of<sn::IndexError>([&] { a(std::numeric_limits<std::size_t>::max()); }), "out of range"));
  CHECK(has(error_of<sn::IndexError>([&] { a(0, 0, 0); }), "too many"));
  CHECK(has(error_of<sn::IndexError>([&] { a(slice(0, 1, 0)); }), "step"));
  CHECK(error_of<sn::Error>([] { sn::zeros<U8>({1}) + 300; }) == "add: 300 does not fit uint8");
  CHECK(has(error_of<sn::Error>([&] { sn::pow(a, -1); }), "negative power"));
  CHECK(has(error_of<sn::Error>([] { sn::arange<U8>(300); }), "299 does not fit uint8"));
  CHECK(has(error_of<sn::Error>([] { sn::arange<int>(0, 5, 0); }), "step is 0"));
  CHECK(has(error_of<sn::OutOfMemory>([&] { (sn::zeros<int>({1LL << 44, 1}) + a(0)).to_vector(); }), "bytes"));
  CHECK(a.to_vector() == Ints{1, 2, 3, 4, 5, 6});
}

TEST_CASE("default-constructed arrays are empty", "[api]") {
  Array<float> a;
  CHECK(a.shape() == sn::Shape{0});
  CHECK((a + 1).to_vector().empty());
  CHECK(sn::sum(a).item() == 0);
}

TEST_CASE("scalars keep their bits in any locale", "[api]") {
  NEEDS_DOUBLES;
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
  const DeviceWith cold_caches;
  const auto one = sn::array<double>({1});
  CHECK((one * (1.0 / 3)).item() == 1.0 / 3);
  CHECK(std::signbit((one * -0.0).item()));
  CHECK(std::isnan((one * NAN).item()));
  CHECK((sn::array<std::int64_t>({0}) + ((1LL << 53) + 1)).item() == (1LL << 53) + 1);
  std::ostringstream text;
  text << one * 1234.5;
  std::locale::global(before);
  CHECK(text.str() == "[1234.5]");
}

TEST_CASE("FastMath contracts within its scope only", "[api]") {
  const auto x = sn::array<float>({1 + 0x1p-12F});
  const auto c = sn::array<float>({1 + 0x1p-11F});
  {
    const sn::FastMath fast;
    CHECK((x * x - c).item() == 0x1p-24F);
    CHECK((c - x * x).item() == -0x1p-24F);
    CHECK(std::abs(sn::exp(x / c).item() - std::exp(1 - 0x1p-12)) < 1e-5);
  }
  CHECK((x * x - c).item() == 0);
}

TEST_CASE("explain says what fuses and why it cuts, and runs nothing", "[api]") {
  const auto x = stored(sn::ones<float>({512, 512}));
  std::string text;
  const sn::Stats stats =
      measure([&] { text = sn::explain(sn::exp(x) - sn::max(x, 0), x / sn::sum(x, 1, sn::keepdims)); });
  CHECK(stats.launches + builds(stats) == 0);
  CHECK(has(text, "max float32(512,): it is a reduction that is broadcast across rows"));
  CHECK(has(text, "sum float32(512, 1) once a row"));
  CHECK(has(text, "exp"));
  CHECK(has(text, "writes 2097.2 kB"));
  CHECK(has(sn::explain(x), "0 kernels"));
}

TEST_CASE("files take strings and paths", "[api]") {
  const ScratchFolder folder;
  const std::filesystem::path path = folder.path / "sinter api tést.npy";
  sn::save(path, sn::array<U8>({1, 2}));
  CHECK(sn::load<float>(path.string()).to_vector() == Floats{1, 2});
  CHECK(has(error_of<sn::FileError>([&] { sn::load<std::int8_t>(path); }), "holds uint8"));
}
