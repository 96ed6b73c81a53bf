// Scans and compaction. Where rows are too few to fill the device, each is cut into blocks: an ordinary reduction
// totals the blocks, a smaller scan runs over the totals, and each block then starts from those before it. That reads
// the operand twice, but no group ever waits for another, and every run gives the same bits.

#include <fmt/core.h>

#include <bit>

#include "base/containers.hpp"
#include "emit/arithmetic.hpp"
#include "primitives/primitives.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/folds.hpp"
#include "schedule/packets.hpp"

namespace sinter::jit {
namespace {

constexpr int64_t warp_items = 32;
constexpr int64_t widest_cpu_part = 1024;

/// Whether neighbouring lanes take neighbouring columns, and each walks down its own.
bool scans_down_columns(const Scan& scan, const Target& target) {
  return scan.inner.extent() >= (target.gpu_schedule() ? 16 : 8);
}

int64_t scan_block_length(const Scan& scan, const Target& target) {
  const int64_t length = scan.along.extent();
  const int64_t rows = scan.outer.extent() * scan.inner.extent();
  const int64_t small = target.large_kernel_elements;
  const bool columns = scans_down_columns(scan, target);
  if (rows * length <= small / 2) return length;
  // Lengths on a CPU ignore the count of cores, which keeps a sum the same from machine to machine.
  if (!target.gpu_schedule()) {
    if (columns) return scan.outer.extent() * ceil_div(scan.inner.extent(), 256) >= 8 ? length : 256;
    return rows >= 8 ? length : std::max<int64_t>(small, 64);
  }
  const int64_t busy = 512 * int64_t{target.compute_units};
  if (columns) return rows >= busy ? length : std::max<int64_t>(64, round_up(length * rows / (4 * busy), 16));
  return rows * warp_items >= busy ? length : 4096;
}

/// The kernel that scans within each block.
class BlockScan {
 public:
  BlockScan(Evaluator& evaluator, const Scan& scan, const Var& block, int64_t length, const Memory* totals, bool large)
      : evaluator_(evaluator),
        builder_(evaluator.builder()),
        scan_(scan),
        block_(block),
        length_(length),
        totals_(totals),
        large_(large) {
    operands_ = {scan.element};
    if (scan.kept != nullptr) operands_.push_back(scan.kept);
    operands_ = FoldLowering(builder_).lower(operands_);
    // Only -0 leaves every number as it is, -0 too.
    nothing_ = builder_.number(scan.element->type, scan.combiner == Combiner::sum ? -0.0 : 1);
    seed_ = totals == nullptr
                ? nothing_
                : builder_.select(builder_.less(0, block_), total_through(max(Index(block_) - 1, 0)), nothing_);
  }

  Launch write() {
    if (evaluator_.target().gpu_schedule()) return write_for_gpu();
    return scans_down_columns(scan_, evaluator_.target()) ? write_cpu_columns() : write_cpu_rows();
  }

 private:
  Expr join(Expr a, Expr b) const {
    return a == nothing_ ? b : b == nothing_ ? a : combine(builder_, scan_.combiner, {a}, {b})[0];
  }

  Index place_in(const Index& along, int64_t extent) const {
    return flatten(Coordinates{scan_.outer, along, scan_.inner}, {scan_.outer.extent(), extent, scan_.inner.extent()});
  }

  Expr total_through(const Index& block) const { return builder_.load(totals_, {place_in(block, block_.extent())}); }

  Store store_at(const Index& place, const Exprs& operands, Expr running) const {
    if (scan_.kept == nullptr)
      return {scan_.result, place_in(place, scan_.along.extent()), running, builder_.truth(true)};
    Expr count_before = builder_.apply(Op::subtract, {running, operands[0]});
    // A CPU would mispredict a test of the mask. It stores every element, and the next overwrites what is not kept.
    Expr end = totals_ == nullptr ? builder_.position(running->type, scan_.result->size) : total_through(block_);
    Expr guard = evaluator_.target().gpu_schedule() ? builder_.cast(operands[0], DType::boolean)
                                                    : builder_.apply(Op::less, {count_before, end});
    return {scan_.result, 0, operands[1], guard, count_before};
  }

  /// Makes `total` that of all the items that share a row, and returns that of the ones before this item.
  Expr share_among_items(Expr& total) const {
    Expr before = nothing_;
    for (int64_t distance = 1; distance < sharer_.extent(); distance *= 2) {
      Expr other = builder_.make({Form::exchange, total->type, static_cast<uint64_t>(distance), {total}, {sharer_}});
      before = builder_.select(builder_.less(distance - 1, mod(sharer_, 2 * distance)), join(other, before), before);
      total = join(total, other);
    }
    return before;
  }

  void start_row() {
    carry_ = evaluator_.writer().variable({nothing_->type}, evaluator_.value(nothing_).text);
    evaluator_.hoist({seed_});
  }

  /// One step of the walk: runs of `width` neighbours, which start at `firsts`. Only a run's total waits for the last.
  void write_step(const std::vector<Index>& firsts, int64_t width, Expr row_exists) {
    Expr carried = builder_.variable(nothing_->type);
    evaluator_.provide(carried, evaluator_.writer().snapshot(carry_.type, carry_.text));
    Stores stores;
    for (const Index& first : firsts) {
      const std::vector<Index> places = progression(first, width);
      const std::vector<Exprs> operands = builder_.substitute_each(operands_, scan_.along, places);
      Exprs running;
      for (const Exprs& each : operands) running.push_back(join(running.empty() ? nothing_ : running.back(), each[0]));
      Expr total = running.back();
      Expr before = join(seed_, join(carried, share_among_items(total)));
      for (size_t i = 0; i < places.size(); ++i) {
        Store& store = stores.emplace_back(store_at(places[i], operands[i], join(before, running[i])));
        store.guard =
            builder_.both(store.guard, builder_.both(row_exists, builder_.less(places[i], scan_.along.extent())));
      }
      carried = join(carried, total);
    }
    Exprs roots = roots_of(stores);
    roots.push_back(carried);
    if (large_ && evaluator_.target().gpu_schedule()) roots = pack_loads(builder_, roots);
    set_roots(stores, roots);
    evaluator_.hoist(roots);
    evaluator_.store(stores);
    evaluator_.writer().line(fmt::format("{} = {};", carry_.text, evaluator_.value(roots.back()).text));
  }

  Launch write_for_gpu() {
    const Target& target = evaluator_.target();
    const Shape rows{scan_.outer.extent(), block_.extent(), scan_.inner.extent()};
    const int64_t count = element_count(rows);
    const int64_t group = std::min<int64_t>(256, target.power_of_two_group());
    const bool alone = scans_down_columns(scan_, target) || length_ <= (large_ ? 4 : 64);
    const bool aligned = scan_.inner.extent() == 1 && (rows[0] == 1 || scan_.along.extent() % 4 == 0);
    const int64_t width = large_ && (alone || aligned) ? 4 : 1;
    const int64_t most = count * warp_items < 256 * int64_t{target.compute_units} ? group : std::min(group, warp_items);
    const auto enough = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(ceil_div(length_, width))));
    const int64_t sharers = alone ? 1 : large_ ? std::min(most, enough) : most;
    // Several runs a step keep enough loads in flight.
    const int64_t runs = large_ && length_ >= 4 * sharers * width && cost(operands_) <= 24 ? (alone ? 2 : 4) : 1;
    // In ragged rows two warps share a line. Unless they keep in step, its halves go to memory one by one.
    const bool in_step = large_ && scans_down_columns(scan_, target) && scan_.inner.extent() % warp_items != 0;

    const std::string id = evaluator_.indices().offset(evaluator_.local_id(group)).text;
    sharer_ = evaluator_.input(fmt::format("{} % {}", id, sharers), {0, sharers - 1});
    // Items past the last row cannot leave before the barriers, so they repeat it and store nothing.
    const Var row = evaluator_.input(fmt::format("get_group_id(0) * {} + {} / {}", group / sharers, id, sharers),
                                     {0, count + group});
    const Coordinates at = unflatten(min(row, count - 1), rows);
    evaluator_.bind(scan_.outer, at[0]);
    evaluator_.bind(block_, at[1]);
    evaluator_.bind(scan_.inner, at[2]);

    start_row();
    const int64_t span = runs * sharers * width;
    const Var step = builder_.var(ceil_div(length_, span));
    const Index start =
        (block_.extent() > 1 ? Index(block_) * length_ : 0) + Index(step) * span + Index(sharer_) * width;
    evaluator_.loop(step, [&] {
      write_step(progression(start, runs, sharers * width), width, builder_.less(row, count));
      // The next step's first exchange may use the same local memory as this one's last.
      if (sharers > (target.has_ptx ? warp_items : 1) || in_step) evaluator_.writer().barrier();
    });
    return {fmt::format("{}, {} items to a row", name(), sharers), ceil_div(count, group / sharers), group};
  }

  Axis whole_block(const Var& counter) const {
    return {counter, Index(block_) * length_, min(Index(block_) * length_ + length_, scan_.along.extent()), 1, length_};
  }

  Launch write_cpu_rows() {
    const int64_t width = large_ && length_ >= 32 ? 8 : 1;
    const Share share(evaluator_, {scan_.outer, block_, scan_.inner}, 1,
                      4 * work(operands_) * static_cast<double>(length_));
    share.for_each_row([&] {
      start_row();
      Axis rest = whole_block(builder_.var(scan_.along.range));
      if (width > 1) {
        const Index end = rest.end_of_batches(width);
        const Axis runs(builder_.var({0, scan_.along.extent() - width}), std::exchange(rest.begin, end), end, width,
                        length_);
        evaluator_.loop(runs, [&] { write_step({runs.var}, width, builder_.truth(true)); });
      }
      evaluator_.loop(rest, [&] { write_step({rest.var}, 1, builder_.truth(true)); });
    });
    return {name() + " along rows", share.items, 1};
  }

  Launch write_cpu_columns() {
    const Share share(evaluator_, {scan_.outer, block_}, scan_.inner.extent(),
                      work(operands_) * static_cast<double>(length_ * scan_.inner.extent()), widest_cpu_part);
    const Index column = Index(scan_.inner) - share.begin;
    const Memory* carries = builder_.memory({Memory::Space::item, nothing_->type, widest_cpu_part});
    Expr next = join(builder_.load(carries, {column}), operands_[0]);
    const Stores clear{{carries, column, nothing_, builder_.truth(true)}};
    const Stores advance{store_at(scan_.along, operands_, join(seed_, next)),
                         {carries, column, next, builder_.truth(true)}};
    share.for_each_row([&] {
      sweep(evaluator_, scan_.inner, share.begin, share.end, clear);
      evaluator_.loop(whole_block(scan_.along),
                      [&] { sweep(evaluator_, scan_.inner, share.begin, share.end, advance); });
    });
    return {name() + " down columns", share.items, 1};
  }

  std::string name() const { return scan_.kept != nullptr ? "a compaction" : "a scan"; }

  Evaluator& evaluator_;
  Builder& builder_;
  Scan scan_;
  Var block_;
  int64_t length_;
  const Memory* totals_;  // of each block and all before it; null if a row is one block
  bool large_;
  Exprs operands_;  // the element, and then what is kept
  Expr nothing_, seed_;
  Var sharer_;
  Value carry_;
};

/// Adds the kernels that total each block and scan the totals.
const Memory* add_block_totals(Workshop& shop, const Scan& scan, const Var& block, int64_t length) {
  Builder& builder = *shop.builder;
  const DType type = scan.element->type;
  const Axis axis(scan.along, Index(block) * length, min(Index(block) * length + length, scan.along.extent()), 1,
                  length);
  Expr fold = builder.make(
      {.form = Form::fold, .type = type, .operands = {scan.element}, .axes = {axis}, .combiner = scan.combiner});
  Stage stage{{scan.outer, block, scan.inner}, {}};
  const Index place = flatten(Coordinates(stage.domain.begin(), stage.domain.end()), stage.shape());
  std::erase_if(stage.domain, [](const Var& var) { return var.extent() == 1; });

  const Memory* own = shop.scratch(type, stage.size());
  stage.stores = {{own, place, builder.pick(fold, 0), builder.truth(true)}};
  const Formula formula{
      .builder = shop.builder, .stages = {stage}, .along_folds = !scans_down_columns(scan, shop.target)};
  shop.drafts.push_back({schedule(formula, shop.target)});

  const Memory* running = shop.scratch(type, stage.size());
  add_scan(shop, {scan.outer, block, scan.inner, scan.combiner, builder.load(own, {place}), running});
  return running;
}

}  // namespace

void add_scan(Workshop& shop, const Scan& scan) {
  const int64_t length = std::min(scan_block_length(scan, shop.target), scan.along.extent());
  const Var block = shop.builder->var(ceil_div(scan.along.extent(), length));
  const Memory* totals = block.extent() > 1 ? add_block_totals(shop, scan, block, length) : nullptr;
  const bool large =
      8 * scan.outer.extent() * scan.along.extent() * scan.inner.extent() > shop.target.large_kernel_elements;
  shop.add_kernel(
      large, [&](Evaluator& evaluator) { return BlockScan(evaluator, scan, block, length, totals, large).write(); });
}

}  // namespace sinter::jit
