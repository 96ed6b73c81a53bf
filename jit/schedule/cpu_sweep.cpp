#include "schedule/cpu_sweep.hpp"

#include <algorithm>
#include <set>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// A border on each side, or the two pieces of a roll, leave no more long ones.
constexpr size_t max_stretches = 3;
constexpr int64_t min_width = 4;

int64_t elements_per_line(DType type) { return tuning::cache_line_bytes / size_of(type); }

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

using Stretch = statements::VectorLoop::Stretch;

Stretch vectorize(TreeBuilder& tree, const Var& var, const Range& range, const Stores& stores,
                  const Exprs& prefetches) {
  Builder& builder = tree.builder();
  const Vectors vectors = choose_vectors(roots_of(stores), var, range.extent());
  const int64_t span = vectors.span();
  const int64_t unit = vectors.aligned ? span : 1;
  const Var pass = builder.var({ceil_div(range.low, unit), (range.high + 1 - span) / unit});
  const Index start = Index(pass) * unit;
  const std::vector<Index> places = progression(start + tree.lanes(vectors.width), vectors.copies, vectors.width);
  Stretch stretch{.range = range,
                  .pass = pass,
                  .unit = unit,
                  .span = span,
                  .width = vectors.width,
                  .stores = substitute_each(builder, stores, var, places),
                  .prefetches = {},
                  .overlaps = !vectors.aligned && !works_in_place(stores),
                  .phase = {}};
  if (const Index phase = stores[0].index.substitute(var, start) - start; !phase.uses(pass)) stretch.phase = phase;
  for (Expr load : prefetches) {
    for (int64_t ahead = 0; ahead < span; ahead += elements_per_line(load->type))
      append(stretch.prefetches, builder.substitute({load}, var, start + ahead));
  }
  return stretch;
}

}  // namespace

Vectors choose_vectors(const Exprs& roots, const Var& var, int64_t extent) {
  const Exprs all = varying_with(var, roots);
  const bool wide = any_of(
      all, [](Expr expr) { return size_of(expr->type) == 8 && (expr->is<forms::Load>() || expr->type == DType::f64); });
  Vectors vectors{wide ? tuning::cpu_lanes / 2 : tuning::cpu_lanes, 1};
  const bool is_long = extent >= 16 * tuning::cpu_lanes;  // beside what is left over
  // A loop's steps wait for each other, so only other elements can fill the time.
  const bool chained = any_of(all, [](Expr expr) { return expr->is<forms::Loop>(); });
  vectors.aligned = is_long && any_of(all, [](Expr expr) { return expr->is<forms::Draw>(); });
  if ((chained || vectors.aligned) && is_long && 2 * text_size(roots) <= tuning::max_unrolled_text) vectors.copies = 2;
  while (vectors.width > min_width && vectors.width > extent) vectors.width /= 2;
  return vectors;
}

std::vector<Range> plain_stretches(const Exprs& roots, const Var& var, int64_t at_least) {
  std::set<int64_t> breaks, tests;
  for (Expr expr : varying_with(var, roots)) {
    for (const Index& index : expr->indices) add_breaks(breaks, index, var);
    if (expr->is<forms::Negative>()) add_crossing(tests, expr->indices[0], var, 0);
  }
  // A test in the middle costs a vector only a mask, where a break would cost another copy of the loop.
  for (const int64_t place : tests) {
    if (std::min(place - var.range.low, var.range.high - place) <= tuning::cpu_scalar_border) breaks.insert(place);
  }
  std::vector<Range> stretches = stretches_between(breaks, var.range);
  std::stable_sort(stretches.begin(), stretches.end(),
                   [](const Range& a, const Range& b) { return a.extent() > b.extent(); });
  std::erase_if(stretches, [&](const Range& stretch) {
    return stretch.extent() < std::max(at_least, std::min(var.extent() / 8, 4 * tuning::cpu_scalar_border));
  });
  int64_t covered = 0;
  if (stretches.size() > max_stretches) stretches.resize(max_stretches);
  for (const Range& stretch : stretches) covered += stretch.extent();
  // In many short pieces, gathering lanes one by one still beats computing them one by one.
  if (2 * covered < var.extent() - 2 * tuning::cpu_scalar_border && var.extent() >= at_least) return {var.range};
  return stretches;
}

void sweep(TreeBuilder& tree, const Var& var, const Index& begin, const Index& end, const Stores& stores,
           const SweepOptions& options) {
  statements::VectorLoop loop{var, begin, end, stores, {}, options.past_caches && rows_suit_bypass(stores, var)};
  for (const Range& range : plain_stretches(roots_of(stores), var, min_width))
    loop.stretches.push_back(vectorize(tree, var, range, stores, options.prefetches));
  tree.add(std::move(loop));
}

bool should_bypass_caches(const Stores& stores, const Target& target) {
  int64_t bytes = 0;
  std::vector<const Memory*> memories;
  for (const Store& store : stores) add_once(memories, store.memory);
  for (const Memory* memory : memories) bytes += memory->size * size_of(memory->type);
  return target.outgrows_cache(bytes) && memories.size() <= 4 && !works_in_place(stores);
}

bool rows_suit_bypass(const Stores& stores, const Var& var) {
  if (var.extent() >= tuning::cpu_long_row) return true;
  const std::vector<Range> stretches = plain_stretches(roots_of(stores), var, min_width);
  if (stretches.empty() || stretches[0].extent() != var.extent()) return false;
  return all_of(stores, [&](const Store& store) {
    const int64_t line = elements_per_line(store.memory->type);
    return var.extent() % line == 0 && mod(store.index.substitute(var, var.range.low), line) == 0;
  });
}

Share::Share(TreeBuilder& tree, std::vector<Var> rows, int64_t width, double work, int64_t max_width)
    : tree_(tree), rows_(std::move(rows)) {
  const int64_t count = element_count(shape_of(rows_));
  const auto most = static_cast<double>(tuning::cpu_items_per_unit * tree.target().compute_units);
  const double worth = static_cast<double>(count) * work / static_cast<double>(tuning::cpu_work_per_item);
  const auto wanted = static_cast<int64_t>(std::clamp(worth, 1.0, most));
  const int64_t part_width =
      std::min(round_up(ceil_div(width, ceil_div(wanted, count)), tuning::cache_line_bytes), max_width);
  const int64_t parts = ceil_div(width, part_width);
  const int64_t rows_each = ceil_div(count, ceil_div(wanted, parts));
  Shape counts;
  if (!rows_.empty()) counts.push_back(ceil_div(count, rows_each));
  if (width > 1) counts.push_back(parts);
  const std::vector<Var> at = tree.grid(counts);
  if (!rows_.empty()) {
    const statements::Tile band = tree.tile(at[0], rows_each, count);
    first_row_ = band.begin;
    end_row_ = band.end;
  }
  if (width > 1) {
    const statements::Tile part = tree.tile(at.back(), part_width, width);
    begin = part.begin;
    end = part.end;
  }
}

void Share::for_each_row(const std::function<void()>& body) const {
  if (rows_.empty()) return body();
  const Shape shape = shape_of(rows_);
  const Var row = tree_.builder().var(element_count(shape));
  tree_.loop({row, first_row_, end_row_, 1, row.extent()}, [&] {
    const Coordinates at = unflatten(row, shape);
    for (size_t axis = 0; axis < at.size(); ++axis) tree_.bind(rows_[axis], at[axis]);
    body();
  });
}

}  // namespace sinter::jit
