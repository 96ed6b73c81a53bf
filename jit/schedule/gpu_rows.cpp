// Reductions along memory on a GPU. Several items share a row, and short rows are packed into a group. A row that
// is passed over more than once stays in registers if it fits. Where stores reduce down the columns, a group takes
// many rows in turn, and each item keeps a total for each of its columns.

#include <fmt/core.h>

#include <bit>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/choose.hpp"
#include "schedule/reductions.hpp"
#include "transform/axes.hpp"
#include "transform/vector_access.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

int64_t power_of_two_above(int64_t n) { return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(n))); }

class GpuRows {
 public:
  GpuRows(TreeBuilder& tree, Stage stage)
      : tree_(tree),
        builder_(tree.builder()),
        stage_(std::move(stage)),
        large_(tree.is_specialised()),
        reductions_(builder_) {
    flatten_all();
    choose_shape();
  }

  Schedule build() {
    const int64_t rows_per_group = group_ / sharers_;
    const int64_t batches = ceil_div(row_.extent(), rows_per_group);
    const int64_t enough_groups = Target::groups_per_unit * tree_.target().compute_units;
    const int64_t turns = reduces_columns() ? std::clamp(ceil_div(batches, enough_groups), 4 / rows_per_group + 1,
                                                         4 * tuning::sum_run_length)
                                            : 1;
    const int64_t groups = ceil_div(batches, turns);
    const Var group = tree_.groups(groups);
    const Var id = tree_.items(group_);
    sharer_ = tree_.let(mod(id, sharers_), {0, sharers_ - 1});
    if (reduces_columns()) {
      declare_totals();
      const Var turn = builder_.var(turns);
      tree_.loop(turn, [&] {
        const Index batch = Index(turn) * groups + group;
        write_rows(tree_.let(batch * rows_per_group + div(id, sharers_), {0, (turns * groups + 1) * rows_per_group}));
        // The next turn's first shuffle may use the same local memory as this one's last.
        if (sharers_ > (tree_.target().has_ptx ? tuning::warp_items : 1)) tree_.barrier();
      });
      hand_in_totals(group, id);
    } else {
      write_rows(tree_.let(Index(group) * rows_per_group + div(id, sharers_),
                           {0, row_.extent() + (rows_per_group > 1 ? rows_per_group : 0) - 1}));
    }
    return tree_.finish(fmt::format("rows{}, {} items to each", held_ ? " held in registers" : "", sharers_));
  }

 private:
  bool reduces_columns() const { return any_of(stage_.stores, std::mem_fn(&Store::reduces_columns)); }

  /// Those that the items of a row share.
  Exprs row_reductions() const {
    Exprs reductions = outer_reductions(stage_.roots());
    std::erase_if(reductions, [&](Expr reduction) { return column_ && reduction->free.has(*column_); });
    return reductions;
  }

  void write_rows(const Var& row) {
    // Items past the last row cannot leave before the barriers, so they repeat it and store nothing.
    tree_.bind(row_, min(row, row_.extent() - 1));
    Stores stores = stage_.stores;
    reductions_.lower(stores, row_reductions(), [&](const ExprNode& reduction) {
      const Tuple share = held_ ? reduce_held(reduction) : reduce_in_loop(reduction);
      return reductions_.across(reduction.combiner(), sharer_, share);
    });
    restrict_to(builder_, stores, builder_.less(row, row_.extent()));
    if (!column_) {
      restrict_to(builder_, stores, builder_.less(sharer_, 1));
      if (large_) vectorize_loads(builder_, stores);
      if (works_in_place(stores)) {
        // All of a row's items read what the first then overwrites.
        tree_.compute(roots_of(stores));
        tree_.barrier(true);
      }
      tree_.write(stores);
    } else if (held_) {
      store_held(stores);
    } else {
      store_in_loop(stores);
    }
  }

  void flatten_all() {
    const std::vector<Var> columns = row_vars(stage_);
    if (!columns.empty()) column_ = flatten_axes(builder_, stage_, columns);
    row_ = flatten_axes(builder_, stage_, {stage_.domain.begin(), stage_.domain.end() - (column_ ? 1 : 0)});
    // Rewriting changes the reductions' order, so the search starts again each time.
    for (;;) {
      const Exprs reductions = row_reductions();
      const auto nest =
          std::find_if(reductions.begin(), reductions.end(), [](Expr reduction) { return reduction->axes.size() > 1; });
      if (nest == reductions.end()) return;
      flatten_axes(builder_, stage_, vars_of((*nest)->axes));
    }
  }

  void choose_shape() {
    const Target& target = tree_.target();
    const Exprs reductions = row_reductions();
    int64_t length = reduces_columns() ? column_->extent() : 1;
    const bool revisits = column_.has_value() || feed_each_other(reductions);
    bool whole = true;
    for (Expr reduction : reductions) {
      length = std::max(length, reduction->axes[0].span);
      whole = whole && reduction->axes[0] == Axis(reduction->axes[0].var);
    }
    const int64_t limit = target.power_of_two_group();
    const int64_t usual = tuning::gpu_group;
    group_ = std::min(limit, revisits && length > usual * tuning::gpu_max_held_share ? 2 * usual : usual);
    sharers_ = group_;
    if (!large_ && row_.extent() <= 64) {
      // Two texts serve all small sizes. The second leaves so few groups that a sequence can take it.
      if (row_.extent() > tuning::max_sequenced_groups.gpu) sharers_ = std::min(group_, tuning::warp_items);
      return;
    }

    sharers_ = std::max<int64_t>(power_of_two_above(ceil_div(length, tuning::gpu_row_share)), 8);
    while (sharers_ * row_.extent() < tuning::items_to_fill_unit(target) * target.compute_units &&
           4 * sharers_ < length)
      sharers_ *= 2;
    sharers_ = std::min({sharers_, group_, power_of_two_above(ceil_div(length, 4))});
    const int64_t share = ceil_div(length, sharers_);
    held_ = reduces_columns() || (large_ && revisits && whole && share <= tuning::gpu_max_held_share &&
                                  share * text_size(stage_.roots()) <= 5 * tuning::gpu_item_text);
  }

  /// How many neighbouring elements an item takes at once.
  int64_t neighbours(const Var& var) const {
    if (!large_ || tree_.target().sizes_vary) return 1;
    if (std::ssize(find_all<forms::Load>(stage_.roots())) > tuning::max_early_loads) return 1;
    const Exprs all = reachable(stage_.roots());
    if (any_of(all, [&](Expr expr) { return expr->is<forms::Draw>() && expr->free.has(var); })) return 4;
    const bool aligned = all_of(all, [&](Expr expr) {
      return !expr->is<forms::Load>() || suits_vector_access(builder_, expr->indices[0], var, 4);
    });
    const bool is_light = 2 * text_size(stage_.roots()) <= tuning::gpu_item_text;
    return aligned && (var.extent() % 4 == 0 || !held_) && is_light ? 4 : 1;
  }

  /// An element of the row that an item holds, and whether the row reaches it.
  struct Held {
    std::vector<Index> places;
    Expr valid;
  };

  std::vector<Held> held_elements(const Var& var) const {
    const int64_t width = var.extent() % 4 == 0 ? neighbours(var) : 1;
    const int64_t count = var.extent() / width;
    std::vector<Held> held;
    for (int64_t start = 0; start < count; start += sharers_) {
      const Index place = Index(sharer_) + start;
      held.push_back({progression(min(place, count - 1) * width, width), builder_.less(place, count)});
    }
    return held;
  }

  Tuple reduce_held(const ExprNode& reduction) {
    std::vector<Tuple> parts;
    for (const Held& held : held_elements(reduction.axes[0].var)) {
      const Tuple part = combine_all(builder_, reduction.combiner(),
                                     builder_.substitute_each(reduction.operands, reduction.axes[0].var, held.places));
      parts.push_back(identity_unless(builder_, reduction.combiner(), held.valid, part));
    }
    return combine_all(builder_, reduction.combiner(), parts);
  }

  void store_held(const Stores& stores) {
    Stores all;
    int64_t first = 0;
    for (const Held& held : held_elements(*column_)) {
      Stores part = substitute_each(builder_, stores, *column_, held.places);
      restrict_to(builder_, part, held.valid);
      for (size_t i = 0; i < part.size(); ++i) {
        if (!totals_.contains(part[i].memory)) continue;
        part[i].memory = totals_.at(part[i].memory);
        part[i].index = first + static_cast<int64_t>(i % held.places.size());
      }
      first += std::ssize(held.places);
      append(all, part);
    }
    if (large_) vectorize_loads(builder_, all);
    tree_.write(all);
  }

  void declare_totals() {
    const std::vector<Held> held = held_elements(*column_);
    for (const Store& store : stage_.stores) {
      if (!store.reduces_columns()) continue;
      const Memory* own = totals_[store.memory] =
          builder_.memory({Memory::Space::item, store.memory->type, std::ssize(held) * std::ssize(held[0].places)});
      Expr first = identity(builder_, store.combiner, {store.value})[0];
      for (const Index& place : progression(0, own->size)) tree_.write({{own, place, first, builder_.truth(true)}});
    }
  }

  /// The items of the group's first row store its partial results.
  void hand_in_totals(const Var& group, const Var& id) {
    for (const Store& store : stage_.stores) {
      if (!store.reduces_columns()) continue;
      int64_t own = 0;
      for (const Held& held : held_elements(*column_)) {
        for (const Index& column : held.places) {
          const Tuple part{builder_.load(totals_.at(store.memory), {own++, id})};
          tree_.write({{store.memory, Index(group) * column_->extent() + column,
                        reductions_.across(store.combiner, id, part, sharers_)[0],
                        builder_.both(held.valid, builder_.less(id, sharers_))}});
        }
      }
    }
  }

  /// An item's share of an axis: whole groups of neighbours, and then the elements that are left over.
  struct Share {
    Axis axis;
    std::vector<Index> places;
  };

  std::vector<Share> shares(const Axis& axis, const Exprs& body) {
    const int64_t extent = axis.var.extent();
    const int64_t width = extent >= 4 && mod(axis.begin, 4) == 0 && (axis.span % 4 == 0 || axis.span == extent)
                              ? neighbours(axis.var)
                              : 1;
    const Var group = reductions_.counter(axis.var, 0, {0, extent / width - 1}, body);
    std::vector<Share> all{
        {{group, div(axis.begin, width) + sharer_, div(axis.end, width), sharers_, ceil_div(axis.span, width)},
         progression(Index(group) * width, width)}};
    if (extent % width != 0) {
      const Var last = reductions_.counter(axis.var, 1, axis.var.range, body);
      all.push_back({{last, div(axis.end, width) * width + sharer_, axis.end, sharers_, width}, {last}});
    }
    return all;
  }

  Tuple reduce_in_loop(const ExprNode& reduction) {
    std::vector<Tuple> parts;
    for (const Share& share : shares(reduction.axes[0], reduction.operands)) {
      const Tuple element =
          combine_all(builder_, reduction.combiner(),
                      builder_.substitute_each(reduction.operands, reduction.axes[0].var, share.places));
      parts.push_back(reductions_.accumulate(reduction.combiner(), share.axis, element));
    }
    return combine_all(builder_, reduction.combiner(), parts);
  }

  void store_in_loop(const Stores& stores) {
    // Packed as a whole, so that the reductions are the same expressions in every loop.
    const std::vector<Share> all = shares(*column_, roots_of(stores));
    Stores every;
    std::vector<size_t> ends;
    for (const Share& share : all) {
      append(every, substitute_each(builder_, stores, *column_, share.places));
      ends.push_back(every.size());
    }
    if (large_) vectorize_loads(builder_, every);
    tree_.compute(roots_of(every));
    for (size_t i = 0; i < all.size(); ++i) {
      const Stores part(every.begin() + static_cast<std::ptrdiff_t>(i == 0 ? 0 : ends[i - 1]),
                        every.begin() + static_cast<std::ptrdiff_t>(ends[i]));
      tree_.loop(all[i].axis, [&] { tree_.write(part); });
    }
  }

  TreeBuilder& tree_;
  Builder& builder_;
  Stage stage_;
  bool large_;
  ReductionLowering reductions_;
  Var row_, sharer_;
  std::optional<Var> column_;
  int64_t group_ = 1, sharers_ = 1;
  bool held_ = false;
  std::map<const Memory*, const Memory*> totals_;  // by their partial results
};

}  // namespace

Schedule gpu_rows(TreeBuilder& tree, Stage stage) { return GpuRows(tree, std::move(stage)).build(); }

}  // namespace sinter::jit
