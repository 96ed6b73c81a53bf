// Reductions along memory on a CPU. An item takes whole rows, and passes over each while it is in cache.

#include <map>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/choose.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/reductions.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// Of floats, this fills most of a second-level cache's share.
constexpr int64_t max_cached_row = 1 << 15;

class CpuRows {
 public:
  CpuRows(TreeBuilder& tree, Stage stage)
      : tree_(tree),
        builder_(tree.builder()),
        stage_(std::move(stage)),
        columns_(row_vars(stage_)),
        reductions_(builder_) {}

  Schedule build() {
    const std::vector<Var> rows(stage_.domain.begin(),
                                stage_.domain.end() - static_cast<std::ptrdiff_t>(columns_.size()));
    const Share share(tree_, rows, 1, work(stage_.roots()));
    const SweepOptions options{!columns_.empty() && should_bypass_caches(stage_.stores, tree_.target())};
    share.for_each_row([&] {
      while (Expr costly = next_to_cache()) cache(costly, rows);
      const Stores stores = lowered(stage_.stores);
      tree_.compute(roots_of(stores));
      store_row(stores, options);
    });
    return tree_.finish("rows, in vectors");
  }

 private:
  Stores lowered(Stores stores) {
    reductions_.lower(stores, outer_reductions(stage_.roots()), [&](const ExprNode& reduction) {
      return reductions_.serial(reduction.combiner(), std::span(reduction.axes).first(reduction.axes.size() - 1),
                                reduce_in_vectors(reduction));
    });
    return stores;
  }

  /// The innermost axis: vectors along its longest plain stretch, and single elements before and after.
  Tuple reduce_in_vectors(const ExprNode& reduction) {
    const Axis& axis = reduction.axes.back();
    const auto singly = [&](int purpose, const Index& begin, const Index& end, int64_t span) {
      const Var var = reductions_.counter(axis.var, purpose, axis.var.range, reduction.operands);
      return reductions_.accumulate(reduction.combiner(), {var, begin, end, 1, span},
                                    builder_.substitute(reduction.operands, axis.var, var));
    };
    const std::vector<Range> stretches = plain_stretches(reduction.operands, axis.var, 16);
    if (stretches.empty()) return singly(0, axis.begin, axis.end, 16 * axis.span);
    Range plain = stretches[0];
    Vectors vectors = choose_vectors(reduction.operands, axis.var, plain.extent());
    if (std::min(plain.extent(), axis.span) >= 1024 && text_size(reduction.operands) <= tuning::light_text)
      vectors.copies = 2;
    if (plain.extent() < 128 && plain.extent() % 16 >= 8)
      vectors.width = std::min<int64_t>(vectors.width, 8);  // a shorter tail
    const int64_t span = vectors.span();
    const int64_t unit = vectors.aligned && mod(axis.begin, span) == 0 ? span : 1;
    plain.low = round_up(plain.low, unit);

    const Index begin = clamp(axis.begin, plain.low, plain.high + 1);
    const Index end = begin + div(clamp(axis.end, plain.low, plain.high + 1) - begin, span) * span;
    const Var pass = reductions_.counter(axis.var, 1 + static_cast<int>(span),
                                         {plain.low / unit, (plain.high + 1 - span) / unit}, reduction.operands);
    const Axis passes(pass, div(begin, unit), div(end, unit), span / unit, ceil_div(axis.span, unit));
    const Var lane = tree_.lanes(vectors.width);
    const std::vector<Index> places = progression(Index(pass) * unit + lane, vectors.copies, vectors.width);
    const Tuple element =
        combine_all(builder_, reduction.combiner(), builder_.substitute_each(reduction.operands, axis.var, places));

    std::vector<Tuple> parts;
    if (plain.low > 0) parts.push_back(singly(0, axis.begin, min(begin, axis.end), plain.low));
    parts.push_back(
        reductions_.across(reduction.combiner(), lane, reductions_.accumulate(reduction.combiner(), passes, element)));
    parts.push_back(singly(1, max(end, axis.begin), axis.end, plain.high == axis.var.range.high ? 16 : axis.span));
    return combine_all(builder_, reduction.combiner(), parts);
  }

  /// The first costly value that several passes over the row need.
  Expr next_to_cache() const {
    if (columns_.size() != 1 || columns_[0].extent() > max_cached_row) return nullptr;
    const auto varies = [&](Expr expr) { return expr->free.has(columns_[0]); };
    const Exprs reductions = outer_reductions(stage_.roots());
    std::vector<Exprs> passes{roots_of(stage_.stores)};
    VarSet domain;
    for (const Var& var : stage_.domain) domain.add(var);
    for (Expr reduction : reductions) {
      if (reduction->axes[0].var == columns_[0]) passes.push_back(reduction->operands);
    }
    std::unordered_map<Expr, size_t> readers;
    for (const Exprs& pass : passes) {
      for (Expr expr : reachable(pass, varies)) ++readers[expr];
    }
    Exprs shared;
    for (const Exprs& pass : passes) {
      // The walk stops at the first shared value on each path.
      reachable(pass, [&](Expr expr) {
        if (!varies(expr)) return false;
        if (readers[expr] < 2 || !expr->free.within(domain) || expr->is<forms::Loop, forms::Reduction>()) return true;
        int64_t saved = 0;
        for (Expr part : reachable({expr}, varies)) saved += instructions_of(part);
        if (saved >= tuning::cpu_worth_caching) shared.push_back(expr);
        return false;
      });
    }
    return shared.empty() ? nullptr : reachable(shared, [&](Expr expr) { return contains(shared, expr); })[0];
  }

  void cache(Expr costly, const std::vector<Var>& rows) {
    const Var& column = columns_[0];
    const Memory* row = builder_.memory({Memory::Space::item, costly->type, max_cached_row});
    // This pass computes and does not wait for memory, so it is the time to ask for the next row.
    SweepOptions options;
    for (Expr load : find_all<forms::Load>({costly})) {
      const Index& index = load->indices[0];
      if (load->memory()->space == Memory::Space::global && !rows.empty() && index.stride(column) == 1 &&
          index.stride(rows.back()) != 0 && index.vars().within(costly->free)) {
        options.prefetches.push_back(builder_.load(load->memory(), {index + index.stride(rows.back())}));
      }
    }
    sweep(tree_, column, 0, column.extent(), lowered({{row, column, costly, builder_.truth(true)}}), options);
    std::vector<Index> place{column};
    place.insert(place.end(), rows.begin(), rows.end());
    rewrite(builder_, stage_, [&](Expr old, ExprNode& copy) {
      return old == costly ? builder_.load(row, place) : builder_.make(std::move(copy));
    });
  }

  void store_row(const Stores& stores, const SweepOptions& options) {
    if (columns_.empty()) return tree_.write(stores);
    tree_.loops(std::vector<Axis>(columns_.begin(), columns_.end() - 1),
                [&] { sweep(tree_, columns_.back(), 0, columns_.back().extent(), stores, options); });
  }

  TreeBuilder& tree_;
  Builder& builder_;
  Stage stage_;
  std::vector<Var> columns_;
  ReductionLowering reductions_;
};

}  // namespace

Schedule cpu_rows(TreeBuilder& tree, Stage stage) { return CpuRows(tree, std::move(stage)).build(); }

}  // namespace sinter::jit
