// Scatters and histograms. Integers add atomically, in any order; many into few places go first to counters that a
// group keeps to itself. A CPU makes the scatters whose order matters in one item, and a GPU is never given one.

#include <fmt/core.h>

#include <bit>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "ir/traffic.hpp"
#include "primitives/primitives.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/reductions.hpp"
#include "transform/axes.hpp"
#include "transform/vector_access.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// How many counters a group or an item has room for.
int64_t counter_capacity(DType type, const Target& target) {
  const int64_t bytes = tuning::histogram_bytes(target);
  return (target.gpu_schedules ? std::min(target.local_memory_bytes / 64 * 64, bytes) : bytes) / size_of(type);
}

class Tally {
 public:
  Tally(TreeBuilder& tree, Stage stage, Combiner combiner)
      : tree_(tree), builder_(tree.builder()), combiner_(combiner), result_(stage.stores[0].memory) {
    const bool gpu = tree.target().gpu_schedules;
    const int64_t capacity = counter_capacity(result_->type, tree.target());
    // With a copy of each counter for every lane, a warp never meets in a bank, and a CPU's lanes never meet at all.
    // If they do now and then, Zen 4 expects it, and its wrong guesses cost five times the work.
    const auto room = static_cast<uint64_t>(std::max<int64_t>((gpu ? capacity : capacity / 8) / result_->size, 1));
    copies_ =
        std::min<int64_t>(static_cast<int64_t>(std::bit_floor(room)), gpu ? tuning::warp_items : tuning::cpu_lanes);
    counters_ = builder_.memory({gpu ? Memory::Space::group : Memory::Space::item, result_->type, capacity});
    element_ = flatten_axes(builder_, stage, std::vector<Var>(stage.domain));
    ReductionLowering(builder_).lower(stage.stores);
    count_ = stage.stores[0];
    count_.memory = counters_;
    count_.index = count_.index * copies_;
    count_.offset = builder_.apply(Opcode::multiply,
                                   {count_.offset, builder_.number(count_.offset->type, static_cast<double>(copies_))});
  }

  Schedule for_gpu() {
    const Target& target = tree_.target();
    const int64_t group = std::min<int64_t>(tuning::gpu_histogram_group, target.max_group_size);
    const int64_t runs = text_size(roots_of({count_})) <= tuning::light_text ? 4 : 1;
    const int64_t span = runs * group * 4;
    const int64_t size = element_.extent();
    // Each group counts enough to be worth its counters.
    const int64_t wanted =
        std::clamp<int64_t>(size / (8 * result_->size * copies_), 1, Target::groups_per_unit * target.compute_units);
    const Var step = builder_.var(ceil_div(size, wanted * span));
    const int64_t groups = ceil_div(size, step.extent() * span);

    const Var id = tree_.items(group);
    const Var own = tree_.groups(groups);
    count_.index = count_.index + mod(id, copies_);
    const Var padded = builder_.var(groups * step.extent() * span + 1);
    Stores stores = substitute(builder_, {count_}, element_, padded);
    restrict_to(builder_, stores, builder_.less(padded, size));
    std::vector<Index> places;
    for (const Index& first : progression((Index(own) * step.extent() + step) * span + Index(id) * 4, runs, group * 4))
      append(places, progression(first, 4));
    stores = substitute_each(builder_, stores, padded, places);
    vectorize_loads(builder_, stores);

    clear(id, group);
    tree_.barrier();
    tree_.compute(roots_of(stores));
    tree_.loop(step, [&] { tree_.write(stores); });
    tree_.barrier();
    hand_in(id, group);
    return tree_.finish(fmt::format("a histogram, in {} copies a group", copies_));
  }

  Schedule for_cpu() {
    const auto size = static_cast<double>(element_.extent());
    const Share share(tree_, {}, element_.extent(), size * 4096 / static_cast<double>(result_->size + 256));
    count_.index = count_.index + mod(element_, copies_);
    clear(0, 1);
    sweep(tree_, element_, share.begin, share.end, {count_});
    hand_in(0, 1);
    return tree_.finish(fmt::format("a histogram, in {} copies an item", copies_));
  }

 private:
  void clear(const Index& first, int64_t step) {
    const Var counter = builder_.var(result_->size * copies_);
    tree_.loop({counter, first, counter.extent(), step, counter.extent()}, [&] {
      tree_.write({{counters_, counter, builder_.constant(counters_->type, 0), builder_.truth(true)}});
    });
  }

  void hand_in(const Index& first, int64_t step) {
    const Var bin = builder_.var(result_->size);
    std::vector<Tuple> parts;
    // Neighbouring items start at different copies, and so in different banks.
    for (const Index& copy : progression(first, copies_))
      parts.push_back({builder_.load(counters_, {Index(bin) * copies_ + mod(copy, copies_)})});
    Expr total = combine_all(builder_, combiner_, parts)[0];
    const Store::Mode mode = combiner_ == Combiner::sum ? Store::Mode::add_atomically : Store::Mode::max_atomically;
    tree_.loop({bin, first, bin.extent(), step, bin.extent()}, [&] {
      tree_.write({{result_, bin, total, builder_.cast(total, DType::boolean), nullptr, mode}});
    });
  }

  TreeBuilder& tree_;
  Builder& builder_;
  Combiner combiner_;  // a sum, or the largest of values that are not negative
  const Memory* result_;
  const Memory* counters_;
  int64_t copies_;
  Var element_;
  Store count_;
};

Schedule scatter_in_order(TreeBuilder& tree, Stage stage) {
  ReductionLowering(tree.builder()).lower(stage.stores);
  if (stage.domain.empty()) {
    tree.write(stage.stores);
  } else {
    const Var& last = stage.domain.back();
    tree.loops(std::vector<Axis>(stage.domain.begin(), stage.domain.end() - 1),
               [&] { sweep(tree, last, 0, last.extent(), stage.stores); });
  }
  return tree.finish("a scatter, in order");
}

}  // namespace

void add_scatter(Workshop& shop, KernelIR& ir, Combiner combiner) {
  const Target& target = shop.target;
  const bool gpu = target.gpu_schedules;
  simplify_axes(ir);
  Stage& stage = ir.stages[0];
  Store& store = stage.stores[0];
  const DType type = store.memory->type;
  const bool large = is_large(stage, target);
  const bool atomic = (combiner == Combiner::sum || combiner == Combiner::max) && is_integer(type);
  require(!gpu || atomic || combiner == Combiner::any, "a GPU cannot scatter in order");
  if (combiner == Combiner::max) store.mode = gpu ? Store::Mode::max_atomically : Store::Mode::max;
  if (combiner == Combiner::sum) store.mode = gpu ? Store::Mode::add_atomically : Store::Mode::add;

  const bool tallies =
      atomic && large && store.memory->size <= std::min(counter_capacity(type, target), stage.size() / 8);
  shop.add_kernel(large, [&](TreeBuilder& tree) {
    if (tallies) return gpu ? Tally(tree, stage, combiner).for_gpu() : Tally(tree, stage, combiner).for_cpu();
    if (gpu) return gpu_map(tree, stage);
    return combiner == Combiner::any ? cpu_map(tree, stage) : scatter_in_order(tree, stage);
  });
  shop.drafts.back().kernel.traffic = traffic_of(ir);
}

}  // namespace sinter::jit
