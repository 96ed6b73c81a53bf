// Scans and compaction. Where rows are too few to fill the device, each is cut into blocks: an ordinary reduction
// totals the blocks, a smaller scan runs over the totals, and each block then starts from those before it. That reads
// the operand twice, but no group ever waits for another, and every run gives the same bits.

#include <fmt/core.h>

#include <bit>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "primitives/primitives.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/reductions.hpp"
#include "transform/axes.hpp"
#include "transform/vector_access.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// Whether neighbouring lanes take neighbouring columns, and each walks down its own.
bool scans_down_columns(const Scan& scan, const Target& target) {
  return scan.inner.extent() >= (target.gpu_schedules ? 16 : 8);
}

/// Unscaled, the product of some floats may overflow where the running one does not.
bool must_keep_order(const Scan& scan) {
  return scan.combiner == Combiner::prod && is_float(scan.element[0]->type) && scan.element.size() == 1;
}

int64_t scan_block_length(const Scan& scan, const Target& target) {
  const int64_t length = scan.along.extent();
  const int64_t rows = scan.outer.extent() * scan.inner.extent();
  const int64_t small = target.large_kernel_elements;
  const bool columns = scans_down_columns(scan, target);
  if (rows * length <= small / 2 || must_keep_order(scan)) return length;
  // Lengths on a CPU ignore the count of cores, which keeps a sum the same from machine to machine.
  if (!target.gpu_schedules) {
    if (columns) return scan.outer.extent() * ceil_div(scan.inner.extent(), 256) >= 8 ? length : 256;
    return rows >= 8 ? length : std::max<int64_t>(small, 64);
  }
  const int64_t busy = tuning::items_to_fill_unit(target) / 2 * target.compute_units;
  if (columns) return rows >= busy ? length : std::max<int64_t>(64, round_up(length * rows / (4 * busy), 16));
  return rows * tuning::warp_items >= busy ? length : tuning::gpu_scan_block;
}

/// Then each block adds up the totals before it for itself, which spares a launch.
bool has_few(const Var& blocks) { return blocks.extent() <= tuning::sum_run_length; }

/// The kernel that scans within each block.
class BlockScan {
 public:
  BlockScan(TreeBuilder& tree, const Scan& scan, const Var& block, int64_t length, const Memories& totals)
      : tree_(tree),
        builder_(tree.builder()),
        scan_(scan),
        block_(block),
        length_(length),
        totals_(totals),
        large_(tree.is_specialised()),
        operands_(scan.element),
        nothing_(identity(builder_, scan.combiner, scan.element)) {
    if (scan.kept != nullptr) operands_.push_back(scan.kept);
    operands_ = ReductionLowering(builder_).lower(operands_);
    // Only -0 leaves every number as it is, -0 too.
    if (scan.combiner == Combiner::sum) nothing_[0] = builder_.number(nothing_[0]->type, -0.0);
    seed_ = totals.empty() ? nothing_
                           : select(builder_.less(0, block_), total_through(max(Index(block_) - 1, 0)), nothing_);
    if (scan.kept != nullptr && !tree.target().gpu_schedules)
      end_ = totals.empty() ? builder_.position(nothing_[0]->type, scan.results[0]->size) : total_through(block_)[0];
  }

  Schedule build() {
    if (tree_.target().gpu_schedules) return for_gpu();
    return scans_down_columns(scan_, tree_.target()) ? for_cpu_columns() : for_cpu_rows();
  }

 private:
  Tuple join(const Tuple& a, const Tuple& b) const {
    return a == nothing_ ? b : b == nothing_ ? a : combine(builder_, scan_.combiner, a, b);
  }

  Tuple select(Expr condition, Tuple chosen, const Tuple& otherwise) const {
    for (size_t part = 0; part < chosen.size(); ++part)
      chosen[part] = builder_.select(condition, chosen[part], otherwise[part]);
    return chosen;
  }

  Tuple element_of(const Exprs& operands) const { return {operands.begin(), operands.begin() + std::ssize(nothing_)}; }

  Index place_in(const Index& along, int64_t extent) const {
    return flatten(Coordinates{scan_.outer, along, scan_.inner}, {scan_.outer.extent(), extent, scan_.inner.extent()});
  }

  Tuple total_through(const Index& block) const {
    if (!has_few(block_)) return load_parts(builder_, totals_, place_in(block, block_.extent()));
    const Axis earlier(builder_.var(block_.range), 0, block + 1, 1, block_.extent());
    const Tuple total = load_parts(builder_, totals_, place_in(earlier.var, block_.extent()));
    return ReductionLowering(builder_).accumulate(scan_.combiner, earlier, total);
  }

  Stores stores_at(const Index& place, const Exprs& operands, const Tuple& running) const {
    if (scan_.kept == nullptr) {
      const bool keeps_parts = scan_.results.size() == running.size();
      return store_parts(builder_, scan_.results, place_in(place, scan_.along.extent()),
                         keeps_parts ? running : Tuple{result_of(builder_, scan_.combiner, running)});
    }
    Expr count_before = builder_.apply(Opcode::subtract, {running[0], operands[0]});
    // A CPU would mispredict a test of the mask. It stores every element, and the next overwrites what is not kept.
    Expr guard = tree_.target().gpu_schedules ? builder_.cast(operands[0], DType::boolean)
                                              : builder_.apply(Opcode::less, {count_before, end_});
    return {{scan_.results[0], 0, operands[1], guard, count_before}};
  }

  /// Makes `total` that of all the items that share a row, and returns that of the ones before this item.
  Tuple share_among_items(Tuple& total) const {
    Tuple before = nothing_;
    for (int64_t distance = 1; distance < sharer_.extent(); distance *= 2) {
      Tuple other;
      for (Expr part : total) other.push_back(builder_.make({forms::Shuffle{distance}, part->type, {part}, {sharer_}}));
      before = select(builder_.less(distance - 1, mod(sharer_, 2 * distance)), join(other, before), before);
      total = join(total, other);
    }
    return before;
  }

  void start_row() {
    carry_ = tree_.declare(nothing_);
    tree_.compute(seed_);
    if (end_ != nullptr) tree_.compute({end_});
  }

  /// One step of the walk: runs of `width` neighbours, which start at `firsts`. Only a run's total waits for the last.
  /// Returns the total so far.
  Tuple write_step(const std::vector<Index>& firsts, int64_t width, Expr row_exists) {
    Tuple carried = carry_;
    Stores stores;
    for (const Index& first : firsts) {
      const std::vector<Index> places = progression(first, width);
      const std::vector<Exprs> operands = builder_.substitute_each(operands_, scan_.along, places);
      std::vector<Tuple> running;
      for (const Exprs& each : operands)
        running.push_back(join(running.empty() ? nothing_ : running.back(), element_of(each)));
      Tuple total = running.back();
      const Tuple before = join(seed_, join(carried, share_among_items(total)));
      for (size_t i = 0; i < places.size(); ++i) {
        Stores own = stores_at(places[i], operands[i], join(before, running[i]));
        restrict_to(builder_, own, builder_.both(row_exists, builder_.less(places[i], scan_.along.extent())));
        append(stores, own);
      }
      carried = join(carried, total);
    }
    Exprs roots = roots_of(stores);
    append(roots, carried);
    if (large_ && tree_.target().gpu_schedules) roots = vectorize_loads(builder_, roots);
    set_roots(stores, roots);
    tree_.compute(roots);
    tree_.write(stores);
    return {roots.end() - std::ssize(carry_), roots.end()};
  }

  Schedule for_gpu() {
    const Target& target = tree_.target();
    const Shape rows{scan_.outer.extent(), block_.extent(), scan_.inner.extent()};
    const int64_t count = element_count(rows);
    const int64_t group = std::min(tuning::gpu_group, target.power_of_two_group());
    const bool alone = scans_down_columns(scan_, target) || length_ <= (large_ ? 4 : 64);
    const bool aligned = scan_.inner.extent() == 1 && (rows[0] == 1 || scan_.along.extent() % 4 == 0);
    const int64_t width = large_ && (alone || aligned) ? 4 : 1;
    const int64_t most = count * tuning::warp_items < tuning::gpu_group * target.compute_units
                             ? group
                             : std::min(group, tuning::warp_items);
    const auto enough = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(ceil_div(length_, width))));
    const int64_t sharers = alone ? 1 : large_ ? std::min(most, enough) : most;
    // Several runs a step keep enough loads in flight.
    const int64_t runs =
        large_ && length_ >= 4 * sharers * width && text_size(operands_) <= tuning::light_text ? (alone ? 2 : 4) : 1;
    // In ragged rows two warps share a line. Unless they keep in step, its halves go to memory one by one.
    const bool in_step = large_ && scans_down_columns(scan_, target) && scan_.inner.extent() % tuning::warp_items != 0;

    const Var own = tree_.groups(ceil_div(count, group / sharers));
    const Var id = tree_.items(group);
    sharer_ = tree_.let(mod(id, sharers), {0, sharers - 1});
    // Items past the last row cannot leave before the barriers, so they repeat it and store nothing.
    const Var row = tree_.let(Index(own) * (group / sharers) + div(id, sharers), {0, count + group});
    const Coordinates at = unflatten(min(row, count - 1), rows);
    tree_.bind(scan_.outer, at[0]);
    tree_.bind(block_, at[1]);
    tree_.bind(scan_.inner, at[2]);

    start_row();
    const int64_t span = runs * sharers * width;
    const Var step = builder_.var(ceil_div(length_, span));
    const Index start =
        (block_.extent() > 1 ? Index(block_) * length_ : 0) + Index(step) * span + Index(sharer_) * width;
    tree_.loop(step, carry_, [&] {
      Tuple total = write_step(progression(start, runs, sharers * width), width, builder_.less(row, count));
      // The next step's first shuffle may use the same local memory as this one's last.
      if (sharers > (target.has_ptx ? tuning::warp_items : 1) || in_step) tree_.barrier();
      return total;
    });
    return tree_.finish(fmt::format("{}, {} items to a row", name(), sharers));
  }

  Axis whole_block(const Var& counter) const {
    return {counter, Index(block_) * length_, min(Index(block_) * length_ + length_, scan_.along.extent()), 1, length_};
  }

  Schedule for_cpu_rows() {
    const int64_t width = large_ && length_ >= 32 && !must_keep_order(scan_) ? 8 : 1;
    const Share share(tree_, {scan_.outer, block_, scan_.inner}, 1, 4 * work(operands_) * static_cast<double>(length_));
    share.for_each_row([&] {
      start_row();
      Axis rest = whole_block(builder_.var(scan_.along.range));
      if (width > 1) {
        const Index end = rest.end_of_batches(width);
        const Axis runs(builder_.var({0, scan_.along.extent() - width}), std::exchange(rest.begin, end), end, width,
                        length_);
        tree_.loop(runs, carry_, [&] { return write_step({runs.var}, width, builder_.truth(true)); });
      }
      tree_.loop(rest, carry_, [&] { return write_step({rest.var}, 1, builder_.truth(true)); });
    });
    return tree_.finish(name() + " along rows");
  }

  Schedule for_cpu_columns() {
    const Share share(tree_, {scan_.outer, block_}, scan_.inner.extent(),
                      work(operands_) * static_cast<double>(length_ * scan_.inner.extent()), tuning::cpu_column_strip);
    const Index column = Index(scan_.inner) - share.begin;
    Memories carries;
    for (Expr part : nothing_)
      carries.push_back(builder_.memory({Memory::Space::item, part->type, tuning::cpu_column_strip}));
    const Tuple next = join(load_parts(builder_, carries, column), element_of(operands_));
    const Stores clear = store_parts(builder_, carries, column, nothing_);
    Stores advance = stores_at(scan_.along, operands_, join(seed_, next));
    append(advance, store_parts(builder_, carries, column, next));
    share.for_each_row([&] {
      sweep(tree_, scan_.inner, share.begin, share.end, clear);
      tree_.loop(whole_block(scan_.along), [&] { sweep(tree_, scan_.inner, share.begin, share.end, advance); });
    });
    return tree_.finish(name() + " down columns");
  }

  std::string name() const { return scan_.kept != nullptr ? "a compaction" : "a scan"; }

  TreeBuilder& tree_;
  Builder& builder_;
  Scan scan_;
  Var block_;
  int64_t length_;
  Memories totals_;  // of each block and, unless they are few, all before it; none if a row is one block
  bool large_;
  Exprs operands_;  // the element, and then what is kept
  Tuple nothing_, seed_;
  Expr end_ = nullptr;  // of what the block keeps
  Var sharer_;
  Tuple carry_;
};

/// Adds the kernels that total each block and scan the totals.
Memories add_block_totals(Workshop& shop, const Scan& scan, const Var& block, int64_t length) {
  Builder& builder = *shop.builder;
  const Axis axis(scan.along, Index(block) * length, min(Index(block) * length + length, scan.along.extent()), 1,
                  length);
  Expr reduction = builder.reduction(scan.combiner, scan.element, {axis});
  Stage stage{{scan.outer, block, scan.inner}, {}};
  const Index place = flatten(Coordinates(stage.domain.begin(), stage.domain.end()), stage.shape());
  std::erase_if(stage.domain, [](const Var& var) { return var.extent() == 1; });

  const auto scratch = [&] {
    Memories parts;
    for (Expr part : scan.element) parts.push_back(shop.scratch(part->type, stage.size()));
    return parts;
  };
  Memories own = scratch();
  stage.stores = store_parts(builder, own, place, builder.parts(reduction));
  KernelIR ir{.builder = shop.builder, .stages = {stage}, .along_reductions = !scans_down_columns(scan, shop.target)};
  ir.is_specialised = is_large(stage, shop.target);
  shop.drafts.push_back(draft_of(schedule(ir, shop.target), builder, shop.target));

  if (has_few(block)) return own;

  Memories running = scratch();
  add_scan(shop, {scan.outer, block, scan.inner, scan.combiner, load_parts(builder, own, place), running});
  return running;
}

}  // namespace

void add_scan(Workshop& shop, const Scan& scan) {
  const int64_t length = std::min(scan_block_length(scan, shop.target), scan.along.extent());
  const Var block = shop.builder->var(ceil_div(scan.along.extent(), length));
  const Memories totals = block.extent() > 1 ? add_block_totals(shop, scan, block, length) : Memories();
  const bool large =
      8 * scan.outer.extent() * scan.along.extent() * scan.inner.extent() > shop.target.large_kernel_elements;
  shop.add_kernel(large, [&](TreeBuilder& tree) { return BlockScan(tree, scan, block, length, totals).build(); });
}

}  // namespace sinter::jit
