// fori_loop, while_loop and scan give what the plain loop gives.

#include <complex>

#include "support.hpp"
#include "workloads.hpp"

namespace {

using Field = sn::Array<float>;
using Counter = sn::Array<std::int64_t>;

Field field(const sn::Shape& shape, std::uint32_t seed = 1) { return stored(workloads::noise(shape, seed)); }

/// `body` is called with a number by the plain loop, and with the counter by the other. Returns the other's launches.
template <class Body, class State>
std::int64_t compare(int begin, int end, const Body& body, const State& first) {
  State plain = first;
  for (std::int64_t i = begin; i < end; ++i) plain = body(i, plain);
  const auto expected = plain.to_vector();
  int calls = 0;
  const auto counted = [&](const Counter& i, const State& state) { return ++calls, body(i, state); };
  const sn::Stats stats = measure([&] { CHECK((sn::fori_loop(begin, end, counted, first).to_vector() == expected)); });
  CHECK(calls == (begin < end ? 1 : 0));
  const sn::Unfused unfused;
  CHECK((sn::fori_loop(begin, end, body, first).to_vector() == expected));
  return stats.launches;
}

float as_float(std::int64_t i) { return static_cast<float>(i); }
Field as_float(const Counter& i) { return i.astype<float>(); }

}  // namespace

TEST_CASE("fori_loop gives the plain loop's bits", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const Field x = field({37, 20}), table = field({50, 20}, 2);
  const auto forced = [&](auto i, const Field& u) { return u * 0.9f + table(2 * i + 9) / as_float(i + 5); };
  CHECK(compare(-3, 20, forced, x) == 1);
  CHECK(compare(5, 5, forced, x) == 0);
  compare(0, 2, forced, x);

  const auto recurrence = [&](auto i, Field u) {
    u.at(-1 - i) += u(-i) * table(i);
    return u;
  };
  CHECK(compare(1, 37, recurrence, x) <= 2);

  // An index that wraps round, or is not linear, is read on the device.
  const auto wrapping = [&](auto i, Field u) {
    u.at(i - 2) = u(i * i % 7) + 1;
    return u;
  };
  compare(0, 9, wrapping, x);

  const auto stencil = [](auto /*i*/, const Field& u) { return 0.5f * (sn::roll(u, 1, 0) + u) - sn::max(u); };
  compare(0, 30, stencil, x);
}

TEST_CASE("a million steps on a thousand elements are one launch", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const auto start = stored(sn::arange<int>(1000));
  const auto step = [](const Counter& i, const sn::Array<int>& x) { return x + i.astype<int>() % 3; };
  const auto run = [&](int steps) {
    return measure([&] { CHECK(sn::fori_loop(0, steps, step, start)(7).item() == 7 + steps - 1); });
  };
  run(100);
  const sn::Stats stats = run(1'000'000);
  CHECK(stats.launches == 1);
  CHECK(builds(stats) == 0);
}

TEST_CASE("a state may be a tuple of any arrays", "[loops]") {
  using Wave = sn::Array<std::complex<float>>;
  const auto first = std::tuple(sn::full<std::complex<float>>({3}, 1), sn::zeros<sn::half>({3}), sn::zeros<bool>({}),
                                sn::zeros<int>({0, 2}), field({3}), field({3}, 2));
  const auto [wave, halves, flag, empty, a, b] = sn::fori_loop(
      0, 5,
      [](const Counter& /*i*/, auto state) {
        const auto [z, h, f, e, p, q] = state;
        return std::tuple(Wave(z * std::complex<float>(0, 1)), h + 2, !f, e, q, p);
      },
      first);
  CHECK(wave(2).item() == std::complex<float>(0, 1));
  CHECK(halves.astype<float>().to_vector() == Floats(3, 10));
  CHECK(flag.item());
  CHECK(empty.shape() == sn::Shape{0, 2});
  CHECK(a.to_vector() == std::get<5>(first).to_vector());
  CHECK(b.to_vector() == std::get<4>(first).to_vector());
}

TEST_CASE("loops nest", "[loops]") {
  const int inner = GENERATE(3, 400);
  const Field table = field({6, 400, 8});
  Field plain = field({8}, 2);
  const Field first = plain;
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < inner; ++j) plain = plain * 0.5f + table(i, j);
  }
  const Field nested = sn::fori_loop(
      0, 6,
      [&](const Counter& i, const Field& outer) {
        return sn::fori_loop(
            0, inner, [&](const Counter& j, const Field& u) { return u * 0.5f + table(i, j); }, outer);
      },
      first);
  CHECK(nested.to_vector() == plain.to_vector());

  const auto halved = [](const Counter& i, const sn::Array<int>& n) {
    const auto is_large = [](const sn::Array<int>& m) { return m > 10; };
    return sn::while_loop(
        is_large, [](const sn::Array<int>& m) { return m >> 1; }, n * 50 + i.astype<int>());
  };
  int expected = 3;
  for (int i = 0; i < 5; ++i) {
    for (expected = expected * 50 + i; expected > 10;) expected >>= 1;
  }
  CHECK(sn::fori_loop(0, 5, halved, sn::full<int>({}, 3)).item() == expected);
}

TEST_CASE("a body's draws are the plain loop's", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  sn::Generator plain(7), looped(7);
  const auto step = [](sn::Generator& rng, const Field& x) {
    const Field same_each_time = sn::Generator(3).uniform<float>({300});
    const Field first = rng.uniform<float>({300});
    return x * first + rng.uniform<float>({300}) * same_each_time;
  };
  Field expected = plain.uniform<float>({300});
  for (int i = 0; i < 5 * 12; ++i) expected = step(plain, expected);
  const Field got = sn::fori_loop(
      2, 7,
      [&](const Counter& /*i*/, const Field& outer) {
        return sn::fori_loop(
            0, 12, [&](const Counter& /*j*/, const Field& x) { return step(looped, x); }, outer);
      },
      looped.uniform<float>({300}));
  CHECK(got.to_vector() == expected.to_vector());
  CHECK(looped.state().draws == plain.state().draws);

  const auto copies = [&](const Counter& /*i*/, const Field& x) {
    sn::Generator copy = looped;
    return step(looped, step(copy, x));
  };
  CHECK(has(error_of<sn::Error>([&] { sn::fori_loop(0, 5, copies, got); }), "pass the generator by reference"));
}

TEST_CASE("while_loop stops at the step that a plain loop stops at", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const sn::Shape shape = GENERATE(sn::Shape{3}, sn::Shape{40, 30});
  const float limit = GENERATE(2.0f, 0.01f);
  const Field first = field(shape);
  Field plain = first;
  int steps = 0;
  for (; sn::max(plain).item() > limit; ++steps) plain = plain * 0.97f;

  using State = std::tuple<Field, sn::Array<int>>;
  const auto [x, count] =
      sn::while_loop([&](const State& s) { return sn::max(std::get<0>(s)) > limit; },
                     [](const State& s) { return State(std::get<0>(s) * 0.97f, std::get<1>(s) + 1); },
                     State(first, sn::zeros<int>({})));
  CHECK(count.item() == steps);
  CHECK(x.to_vector() == plain.to_vector());
}

TEST_CASE("scan stacks its outputs", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const int steps = GENERATE(0, 1, 200);
  const Field xs = field({steps, 33}), first = field({33}, 2);
  const auto filter = [](const Field& carry, const Field& x) {
    const Field y = 0.9f * carry + x;
    return std::pair(y, y * 2);
  };
  Field carry = first, expected = sn::zeros_like(xs);
  for (int i = 0; i < steps; ++i) {
    carry = filter(carry, xs(i)).first;
    expected.at(i) = carry * 2;
  }
  sn::eval(carry, expected);
  const sn::Stats stats = measure([&] {
    const auto [last, all] = sn::scan(filter, first, xs);
    CHECK(last.to_vector() == carry.to_vector());
    CHECK(all.shape() == xs.shape());
    CHECK(all.to_vector() == expected.to_vector());
  });
  CHECK(stats.launches <= 2);
}

TEST_CASE("each step scatters into its own copy of an array from outside", "[loops]") {
  const Field base = sn::array<float>({1, 2, 3});
  const auto step = [&](const Counter& i, const Field& total) {
    Field own = base;
    sn::add_at(own, sn::reshape(i % 3, {1}), 10);
    return total + own;
  };
  CHECK(sn::fori_loop(0, 4, step, sn::zeros<float>({3})).to_vector() == Floats{24, 18, 22});
}

TEST_CASE("an inner loop starts from what an op has made in place", "[loops]") {
  const auto scatter = [](Field u) {
    sn::add_at(u, sn::array<int>({1, 1}), 10);
    return u;
  };
  const auto invert = [](const Field& u) {
    return sn::linalg::inv(sn::where(u > 0.2f, 2.0f, 4.0f) * sn::eye<float>(40));
  };
  for (const auto& op : std::vector<std::function<Field(Field)>>{scatter, invert}) {
    using State = std::tuple<Field, sn::Array<int>>;
    const auto step = [&](const auto& /*i*/, const Field& u) {
      return std::get<0>(sn::while_loop([](const State& s) { return std::get<1>(s) < 3; },
                                        [](const State& s) { return State(std::get<0>(s) * 0.5f, std::get<1>(s) + 1); },
                                        State(op(u), sn::zeros<int>({}))));
    };
    compare(0, 2, step, field({40, 40}));
  }
}

TEST_CASE("a loop's faults are named", "[loops]") {
  const Field x = field({5});
  const auto fault = [&](const std::function<Field(Counter, Field)>& body) {
    return error_of<sn::Error>([&] { sn::fori_loop(0, 8, body, x).to_vector(); });
  };
  const std::string unknown = "depends on the arguments of a loop's body";
  CHECK(has(fault([](const Counter& /*i*/, const Field& u) { return u * sn::sum(u).item(); }), unknown));
  CHECK(has(fault([&](const Counter& i, const Field& u) { return u * field({9})(i).item(); }), unknown));
  CHECK(has(fault([](const Counter& /*i*/, const Field& u) { return u(slice(1, none)); }), "into one of shape (4,)"));
  CHECK(has(fault([&](const Counter& i, const Field& u) { return u + x(i); }), "index 5 is out of range"));
  CHECK(fault([&](const Counter& /*i*/, const Field& u) { return u * sn::sum(x).item(); }) == "nothing was thrown");

  Field escaped;
  sn::fori_loop(
      0, 8, [&](const Counter& /*i*/, const Field& u) { return escaped = u + 1; }, x);
  CHECK(has(error_of<sn::Error>([&] { escaped.to_vector(); }), unknown));
  CHECK(has(fault([&](const Counter& /*i*/, const Field& u) { return u + escaped; }), unknown));

  const auto same = [](const Field& u) { return u; };
  CHECK(has(error_of<sn::ShapeError>([&] { sn::while_loop([](const Field& u) { return u > 0; }, same, x); }),
            "any or all"));

  // The steps that are taken past the end would read out of range.
  const auto chain = sn::array<std::int64_t>({1, 2, 99});
  CHECK(sn::while_loop([](const Counter& at) { return at < 3; }, [&](const Counter& at) { return chain(at); },
                       sn::zeros<std::int64_t>({}))
            .item() == 99);
}
