#include "schedule/cpu_sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "base/containers.hpp"
#include "cost/instructions.hpp"

namespace sinter::jit {
namespace {

constexpr size_t max_stretches = 3;
constexpr int64_t max_border = 8;
constexpr int64_t min_width = 4;
/// Instructions that make it worth waking another core.
constexpr double work_per_item = 1 << 18;
/// A line that is stored partly past the caches costs about what a row of this length gains.
constexpr int64_t long_row = 2048;

int64_t elements_per_line(DType type) { return 64 / size_of(type); }

/// Adds the values of `var` at which `index` may first reach `threshold`.
void add_crossing(std::set<int64_t>& breaks, const Index& index, const Var& var, int64_t threshold) {
  const Index line = straighten(index).line;
  const int64_t stride = line.stride(var);
  if (stride == 0 || !line.linear_in(var)) return;
  const Range rest = (line - Index(var) * stride).range();
  for (const int64_t other : {rest.low, rest.high}) {
    breaks.insert(stride > 0 ? ceil_div(threshold - other, stride) : floor_div(other - threshold, -stride) + 1);
  }
}

void add_breaks(std::set<int64_t>& breaks, const Index& index, const Var& var) {
  for (const Index::Summand& term : index.terms()) {
    const Atom& atom = *term.atom;
    if (atom.kind == Atom::Kind::var || !atom.vars.has(var)) continue;
    add_breaks(breaks, atom.left, var);
    if (atom.kind == Atom::Kind::min) add_crossing(breaks, atom.left - atom.right, var, 1);
    if (atom.kind == Atom::Kind::max) add_crossing(breaks, atom.left - atom.right, var, 0);
    const int64_t period = atom.right.constant();
    if (atom.kind != Atom::Kind::mod || atom.left.range().extent() > 3 * period) continue;
    for (int64_t turn = round_up(atom.left.range().low, period); turn <= atom.left.range().high; turn += period) {
      add_crossing(breaks, atom.left, var, turn);
    }
  }
}

std::vector<Range> stretches_between(const std::set<int64_t>& breaks, Range whole) {
  std::vector<Range> stretches;
  for (const int64_t place : breaks) {
    if (place <= whole.low || place > whole.high) continue;
    stretches.push_back({whole.low, place - 1});
    whole.low = place;
  }
  stretches.push_back(whole);
  return stretches;
}

class Sweep {
 public:
  Sweep(Evaluator& evaluator, const Var& var, const Stores& stores, const SweepOptions& options)
      : evaluator_(evaluator), writer_(evaluator.writer()), var_(var), stores_(stores), options_(options) {}

  void write(const Index& begin, const Index& end) {
    const Exprs roots = roots_of(stores_);
    evaluator_.hoist(roots);
    const std::vector<Range> stretches = plain_stretches(roots, var_, min_width);
    const bool past_caches = options_.past_caches && rows_suit_bypass(stores_, var_);
    at_ = writer_.variable({writer_.index_type()}, evaluator_.indices().bound(begin).text).text;
    const std::string stop = evaluator_.indices().bound(end).text;
    evaluator_.block(fmt::format("while ({} < {})", at_, stop), [&] {
      for (const Range& stretch : stretches) write_vectors(stretch, stop, past_caches);
      evaluator_.bind(var_, now());
      evaluator_.store(stores_);
      writer_.line(fmt::format("++{};", at_));
    });
  }

 private:
  Value now() { return writer_.snapshot({writer_.index_type()}, at_); }

  void write_vectors(const Range& stretch, const std::string& end, bool past_caches) {
    Builder& builder = evaluator_.builder();
    const Vectors vectors = choose_vectors(roots_of(stores_), var_, stretch.extent());
    const int64_t span = vectors.span();
    const int64_t unit = vectors.aligned ? span : 1;
    const Var pass = builder.var({ceil_div(stretch.low, unit), (stretch.high + 1 - span) / unit});
    const Index start = Index(pass) * unit;
    const Index first = start + evaluator_.lanes(vectors.width);
    const Stores stores = substitute_each(builder, stores_, var_, progression(first, vectors.copies, vectors.width));

    IndexWriter& indices = evaluator_.indices();
    const Type type{writer_.index_type()};
    const std::string low = indices.bound(stretch.low).text;
    const std::string last =
        writer_.define(type, fmt::format("min({}, {}) - {}", end, indices.bound(stretch.high + 1).text, span)).text;
    const auto body = [&](const Value& place) {
      evaluator_.bind(pass, unit == 1
                                ? place
                                : writer_.define(type, fmt::format("{} >> {}", place.text,
                                                                   std::countr_zero(static_cast<uint64_t>(unit)))));
      for (Expr load : options_.prefetches) {
        for (int64_t ahead = 0; ahead < span; ahead += elements_per_line(load->type)) {
          evaluator_.access().prefetch(load->memory(), load->indices[0].substitute(var_, start + ahead));
        }
      }
      evaluator_.store(stores, static_cast<int>(vectors.width), past_caches);
    };
    const std::string on_boundary = unit == 1 ? "" : fmt::format(" && {} % {} == 0", at_, unit);
    evaluator_.block(fmt::format("if ({0} >= {1} && {0} <= {2}{3})", at_, low, last, on_boundary), [&] {
      if (vectors.aligned || works_in_place(stores_)) {
        evaluator_.block(fmt::format("for (; {0} <= {1}; {0} += {2})", at_, last, span), [&] { body(now()); });
      } else {
        // The first and last vectors may overlap their neighbours. Those between them are then aligned.
        const Index target = stores_[0].index.substitute(var_, start) - start;
        const bool aligns = !target.uses(pass) && !target.uses(var_);
        const std::string phase = !aligns ? "0"
                                          : (stores_[0].memory->space == Memory::Space::global ? indices.offset(target)
                                                                                               : indices.fixed(target))
                                                .text;
        const std::string mask = std::to_string(aligns ? vectors.width - 1 : 0);
        const Value step = writer_.variable(type, fmt::format("{} - (({} + {}) & {})", span, at_, phase, mask));
        evaluator_.block("for (;;)", [&] {
          body(now());
          writer_.line(fmt::format("if ({} == {}) break;", at_, last));
          writer_.line(fmt::format("{0} = min({0} + {1}, {2});", at_, step.text, last));
          writer_.line(fmt::format("{} = {};", step.text, span));
        });
        writer_.line(fmt::format("{} += {};", at_, span));
      }
      writer_.line("continue;");
    });
  }

  Evaluator& evaluator_;
  Writer& writer_;
  Var var_;
  const Stores& stores_;
  const SweepOptions& options_;
  std::string at_;
};

}  // namespace

Vectors choose_vectors(const Exprs& roots, const Var& var, int64_t extent) {
  const Exprs all = reachable(roots, [&](Expr expr) { return expr->free.has(var); });
  const bool wide = any_of(
      all, [](Expr expr) { return size_of(expr->type) == 8 && (expr->is<forms::Load>() || expr->type == DType::f64); });
  Vectors vectors{wide ? 8 : 16, 1};
  // A loop's steps wait for each other, so only other elements can fill the time.
  const bool chained = any_of(all, [](Expr expr) { return expr->is<forms::Loop>(); });
  vectors.aligned = extent >= 256 && any_of(all, [](Expr expr) { return expr->is<forms::Draw>(); });
  if ((chained || vectors.aligned) && extent >= 256 && text_size(roots) <= 300) vectors.copies = 2;
  while (vectors.width > min_width && vectors.width > extent) vectors.width /= 2;
  return vectors;
}

std::vector<Range> plain_stretches(const Exprs& roots, const Var& var, int64_t at_least) {
  std::set<int64_t> breaks, tests;
  for (Expr expr : reachable(roots, [&](Expr expr) { return expr->free.has(var); })) {
    for (const Index& index : expr->indices) add_breaks(breaks, index, var);
    if (expr->is<forms::Negative>()) add_crossing(tests, expr->indices[0], var, 0);
  }
  // A test in the middle costs a vector only a mask, where a break would cost another copy of the loop.
  for (const int64_t place : tests) {
    if (std::min(place - var.range.low, var.range.high - place) <= max_border) breaks.insert(place);
  }
  std::vector<Range> stretches = stretches_between(breaks, var.range);
  std::stable_sort(stretches.begin(), stretches.end(),
                   [](const Range& a, const Range& b) { return a.extent() > b.extent(); });
  std::erase_if(stretches, [&](const Range& stretch) {
    return stretch.extent() < std::max(at_least, std::min(var.extent() / 8, 4 * max_border));
  });
  int64_t covered = 0;
  if (stretches.size() > max_stretches) stretches.resize(max_stretches);
  for (const Range& stretch : stretches) covered += stretch.extent();
  // In many short pieces, gathering lanes one by one still beats computing them one by one.
  if (2 * covered < var.extent() - 2 * max_border && var.extent() >= at_least) return {var.range};
  return stretches;
}

void sweep(Evaluator& evaluator, const Var& var, const Index& begin, const Index& end, const Stores& stores,
           const SweepOptions& options) {
  Sweep(evaluator, var, stores, options).write(begin, end);
}

bool should_bypass_caches(const Stores& stores, const Target& target) {
  int64_t bytes = 0;
  std::vector<const Memory*> memories;
  for (const Store& store : stores) add_once(memories, store.memory);
  for (const Memory* memory : memories) bytes += memory->size * size_of(memory->type);
  return target.outgrows_cache(bytes) && memories.size() <= 4 && !works_in_place(stores);
}

bool rows_suit_bypass(const Stores& stores, const Var& var) {
  if (var.extent() >= long_row) return true;
  const std::vector<Range> stretches = plain_stretches(roots_of(stores), var, min_width);
  if (stretches.empty() || stretches[0].extent() != var.extent()) return false;
  return all_of(stores, [&](const Store& store) {
    const int64_t line = elements_per_line(store.memory->type);
    return var.extent() % line == 0 && mod(store.index.substitute(var, var.range.low), line) == 0;
  });
}

void finish_stores(Evaluator& evaluator) {
  evaluator.writer().line(evaluator.writer().helpers().call("finish_stores", {DType::i32}) + "();");
}

Share::Share(Evaluator& evaluator, std::vector<Var> rows, int64_t width, double work, int64_t max_width)
    : evaluator_(evaluator), rows_(std::move(rows)) {
  const int64_t count = element_count(shape_of(rows_));
  const double most = 32.0 * evaluator.target().compute_units;
  const auto wanted = static_cast<int64_t>(std::clamp(static_cast<double>(count) * work / work_per_item, 1.0, most));
  const int64_t part_width = std::min(round_up(ceil_div(width, ceil_div(wanted, count)), 64), max_width);
  const int64_t parts = ceil_div(width, part_width);
  const int64_t rows_each = ceil_div(count, ceil_div(wanted, parts));
  items = parts * ceil_div(count, rows_each);

  Writer& writer = evaluator.writer();
  const std::string item = evaluator.indices().offset(evaluator.input("get_global_id(0)", {0, items - 1})).text;
  const std::string part_count = writer.unshared_size(parts).text;
  const auto divide = [&](Var& from, Var& to, const char* which, int64_t each, int64_t total) {
    const std::string length = writer.unshared_size(each).text;
    from = evaluator.input(fmt::format("{} {} {} * {}", item, which, part_count, length), {0, total});
    const std::string start = evaluator.indices().offset(from).text;
    to = evaluator.input(fmt::format("{0} + min({1}, {2} - {0})", start, length, evaluator.indices().bound(total).text),
                         {0, total});
  };
  if (!rows_.empty()) divide(first_row_, end_row_, "/", rows_each, count);
  if (width > 1) divide(begin, end, "%", part_width, width);
}

void Share::for_each_row(const std::function<void()>& body) const {
  if (rows_.empty()) return body();
  const Shape shape = shape_of(rows_);
  const Var row = evaluator_.builder().var(element_count(shape));
  evaluator_.loop({row, first_row_, end_row_, 1, row.extent()}, [&] {
    const Coordinates at = unflatten(row, shape);
    for (size_t axis = 0; axis < at.size(); ++axis) evaluator_.bind(rows_[axis], at[axis]);
    body();
  });
}

}  // namespace sinter::jit
