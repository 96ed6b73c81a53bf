#include "schedule/totals.hpp"

#include "base/containers.hpp"
#include "schedule/reductions.hpp"
#include "transform/combine.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

bool reduces(const Store& store) { return store.mode == Store::Mode::reduce; }

}  // namespace

Totals::Totals(TreeBuilder& tree, KernelIR& ir) : builder_(tree.builder()), target_(tree.target()) {
  for (Stage& stage : ir.stages) {
    for (Store& store : stage.stores) {
      if (!reduces(store) || store.reduces_columns()) continue;  // the schedule of rows keeps those
      // A short axis that is written out has made copies of it.
      const auto is_own = [&](const Total& total) { return total.partials == store.memory; };
      if (!any_of(totals_, is_own)) {
        const bool widens = !target_.gpu_schedules && store.combiner == Combiner::sum && is_float(store.memory->type);
        const Memory* own = builder_.memory({Memory::Space::item, widens ? DType::f64 : store.memory->type,
                                             target_.gpu_schedules ? 1 : tuning::cpu_lanes});
        totals_.push_back({own, store.memory, store.combiner});
        const Var place = builder_.var(own->size);
        Expr first = identity(builder_, store.combiner, {builder_.constant(own->type, 0)})[0];
        tree.loop(place, [&] { tree.write({{own, place, first, builder_.truth(true)}}); });
      }
      store.memory = std::find_if(totals_.begin(), totals_.end(), is_own)->own;
    }
  }
}

void Totals::hand_in(Schedule& schedule) const {
  Stores stores;
  for (const auto& [own, partials, combiner] : totals_) {
    std::vector<Tuple> lanes;
    for (const Index& place : progression(0, own->size)) lanes.push_back({builder_.load(own, {place, schedule.item})});
    Tuple total = combine_all(builder_, combiner, lanes);
    if (schedule.item.extent() > 1) total = ReductionLowering(builder_).across(combiner, schedule.item, total);
    stores.push_back(
        {partials, schedule.group, builder_.cast(total[0], partials->type), builder_.less(schedule.item, 1)});
  }
  if (!stores.empty()) schedule.body.emplace_back(statements::Write{std::move(stores)});
}

bool has_totals(const KernelIR& ir) {
  return any_of(ir.stages, [](const Stage& stage) { return any_of(stage.stores, reduces); });
}

std::vector<KernelIR> split_off_joins(KernelIR& ir, int64_t groups, std::vector<BufferPlan>& buffers) {
  Builder& builder = *ir.builder;
  const Var group = builder.var(groups);
  std::map<int64_t, Stage> joins;  // by the size of their results
  std::map<const Memory*, const Memory*> partials;
  for (Stage& stage : ir.stages) {
    for (Store& store : stage.stores) {
      if (!reduces(store)) continue;
      const Memory*& own = partials[store.memory];
      if (own == nullptr) {
        const int64_t size = store.memory->size;
        Stage& join = joins[size];
        if (size > 1 && join.domain.empty()) join.domain = {builder.var(size)};
        const Index column = size > 1 ? Index(join.domain[0]) : 0;
        own = builder.memory({Memory::Space::global, store.memory->type, groups * size, buffers.size()});
        buffers.push_back({own->type, own->size});
        Expr total = builder.load(own, {(groups > 1 ? Index(group) * size : 0) + column});
        if (groups > 1) total = builder.pick(builder.reduction(store.combiner, {total}, {group}), 0);
        join.stores.push_back({store.memory, column, total, builder.truth(true)});
      }
      store.memory = own;
    }
  }
  std::vector<KernelIR> kernels;
  for (const auto& [size, join] : joins) kernels.push_back({.builder = ir.builder, .stages = {join}});
  return kernels;
}

}  // namespace sinter::jit
