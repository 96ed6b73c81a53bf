// The compiler's parts that need no device.

#include <random>

#include "catch.hpp"
#include "compile.hpp"
#include "ir/print.hpp"
#include "loops/repetition.hpp"
#include "schedule/tree_builder.hpp"

namespace {

using namespace sinter;
using namespace sinter::jit;

/// An index, and the same arithmetic done plainly.
struct Sample {
  Index index;
  std::function<int64_t(int64_t, int64_t)> value;
};

Sample random_index(std::mt19937& random, const Var& x, const Var& y, int depth) {
  const auto number = [&](int low, int high) { return int64_t{std::uniform_int_distribution(low, high)(random)}; };
  if (depth == 0) {
    const int64_t a = number(-4, 8), b = number(-2, 2), c = number(-9, 9);
    return {Index(x) * a + Index(y) * b + c, [=](int64_t i, int64_t j) { return a * i + b * j + c; }};
  }
  const Sample a = random_index(random, x, y, depth - 1);
  const Sample b = random_index(random, x, y, static_cast<int>(number(0, depth - 1)));
  const int64_t n = number(1, 12);
  const auto of = [f = a.value, g = b.value](auto op) {
    return [=](int64_t i, int64_t j) { return op(f(i, j), g(i, j)); };
  };
  const auto wrapped = [n](int64_t p) { return (p % n + n) % n; };
  switch (number(0, 6)) {
    case 0: return {div(a.index, n), of([=](int64_t p, int64_t) { return (p - wrapped(p)) / n; })};
    case 1: return {mod(a.index, n), of([=](int64_t p, int64_t) { return wrapped(p); })};
    case 2: return {min(a.index, b.index), of([](int64_t p, int64_t q) { return std::min(p, q); })};
    case 3: return {max(a.index, b.index), of([](int64_t p, int64_t q) { return std::max(p, q); })};
    case 4: return {flatten(unflatten(a.index, {7, n, 3}), {7, n, 3}), a.value};
    case 5:
      return {without_opposed_quotients(div(a.index, n) * n - mod(a.index, n) + b.index),
              of([=](int64_t p, int64_t q) { return p - 2 * wrapped(p) + q; })};
    default: return {a.index * n - b.index, of([=](int64_t p, int64_t q) { return p * n - q; })};
  }
}

Tape scaled_input(int64_t size) {
  Tape tape;
  tape.emplace_back(Op{ops::Input{}, DType::f32, {size}});
  tape.emplace_back(Op{ops::Scalar{}, DType::f32});
  tape.emplace_back(Op{ops::Map{Opcode::multiply}, DType::f32, {size}});
  tape[2].inputs = {0, 1};
  tape[0].survives = tape[2].output = true;
  return tape;
}

}  // namespace

TEST_CASE("simplifying an index keeps its values and bounds them", "[jit]") {
  std::mt19937 random(1);
  const Var x{0, {0, 11}};
  const Var y{1, {-2, 3}};
  for (int trial = 0; trial < 1500; ++trial) {
    const Sample sample = random_index(random, x, y, 3);
    bool right = true;
    for (int64_t i = x.range.low; i <= x.range.high; ++i) {
      for (int64_t j = y.range.low; j <= y.range.high; ++j) {
        const int64_t value = sample.value(i, j);
        right &= sample.index.substitute(x, i).substitute(y, j) == value &&
                 Range{value, value}.within(sample.index.range().low, sample.index.range().high);
      }
    }
    INFO(to_string(sample.index));
    REQUIRE(right);
  }
}

TEST_CASE("reshapes and interiors simplify away", "[jit]") {
  const Var x{0, {0, 59}};
  CHECK(flatten(unflatten(x, {3, 4, 5}), {3, 4, 5}) == x);
  CHECK(div(Index(x) * 4 + 3, 12) == div(x, 3));
  CHECK(without_opposed_quotients(div(x, 7) * 7 - mod(x, 7)) == Index(x) - mod(x, 7) * 2);
  const Var interior{1, {2, 57}};
  for (const Border border : {Border::edge, Border::reflect, Border::symmetric, Border::wrap}) {
    CHECK(apply_border(Index(x) - 2, 56, border).substitute(x, interior) == Index(interior) - 2);
  }
}

TEST_CASE("a loop shows as a repetition", "[jit]") {
  Trace trace(64);
  size_t next = 1;
  for (const uint64_t what : {90U, 91U}) trace.begin_operation(what, next++);
  for (int step = 0; step < 10; ++step) {
    for (const uint64_t what : {1U, 1U, 2U}) {
      trace.begin_operation(what, next);
      trace.add_operand(next++ - 1);
    }
  }
  const Repetition run = trace.repetitions().at(0);
  CHECK((run.start == 2 && run.period == 3 && run.count == 10));
}

TEST_CASE("sizes stay out of a kernel's text", "[jit]") {
  Target target;
  target.gpu_schedules = GENERATE(true, false);
  const auto source = [&](int64_t size) { return compile(scaled_input(size), target).kernels.at(0).source.text; };
  CHECK(source(100000) == source(777000));
  CHECK(source(100000).find("long") == std::string::npos);
  CHECK(source(int64_t{1} << 33).find("long") != std::string::npos);
}

TEST_CASE("the verifiers refuse what is malformed, and the printers show it", "[jit]") {
  Tape tape = scaled_input(4);
  CHECK(to_string(tape) == "%0 input float32(4,)\n%1 scalar float32()\n%2 multiply float32(4,) %0 %1 -> output\n");
  Plan plan = compile(tape, Target());
  plan.kernels.clear();
  CHECK_THROWS_AS(verify(plan, tape, Target()), std::logic_error);
  tape[2].inputs[1] = 2;
  CHECK_THROWS_AS(verify(tape), std::logic_error);

  KernelIR ir{std::make_shared<Builder>(), {}};
  Builder& builder = *ir.builder;
  const Var i = builder.var(4);
  const Memory* memory = builder.memory({Memory::Space::global, DType::i32, 4, 7});
  Expr value = builder.position(DType::i32, i);
  ir.stages.push_back({{i}, {{memory, Index(i) + 1, value, builder.truth(true)}}});
  CHECK(to_string(ir).ends_with("%7 [i0 + 1] = e0\n"));
  CHECK_THROWS_AS(verify(ir), std::logic_error);
}

TEST_CASE("a schedule's verifier refuses loose variables and barriers that not all items reach", "[jit]") {
  Builder builder;
  const Target target;
  const Memory* memory = builder.memory({Memory::Space::global, DType::i32, 64, 0});
  const auto is_sound = [&](const std::function<void(TreeBuilder&, const Var&)>& lay_out) {
    TreeBuilder tree(builder, target, false);
    lay_out(tree, tree.items(64));
    try {
      verify(tree.finish(""), target);
    } catch (const std::logic_error&) {
      return false;
    }
    return true;
  };
  const auto store_at = [&](const Var& place) {
    return Stores{{memory, place, builder.position(DType::i32, place), builder.truth(true)}};
  };
  const Var step = builder.var(4);
  CHECK(is_sound([&](TreeBuilder& tree, const Var& item) {
    tree.loop(step, [&] { tree.barrier(); });
    tree.when(builder.less(item, 9), [&] { tree.write(store_at(item)); });
  }));
  CHECK_FALSE(is_sound([&](TreeBuilder& tree, const Var&) { tree.write(store_at(step)); }));
  CHECK_FALSE(is_sound([&](TreeBuilder& tree, const Var& item) { tree.let(item, 0); }));
  CHECK_FALSE(
      is_sound([&](TreeBuilder& tree, const Var& item) { tree.when(builder.less(item, 9), [&] { tree.barrier(); }); }));
  CHECK_FALSE(is_sound([&](TreeBuilder& tree, const Var&) { tree.items(1024); }));
}
