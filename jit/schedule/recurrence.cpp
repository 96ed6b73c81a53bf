// Recurrences along an axis. A GPU's item takes all the steps of one line, and a CPU's those of a few vectors of lines.
// Where it can, a GPU's item takes its steps in batches, and makes all of a batch's loads first and all its stores
// last. The loads then overlap, and a line that lies along memory is read and written in whole sectors.

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/choose.hpp"
#include "schedule/cpu_sweep.hpp"
#include "transform/axes.hpp"
#include "transform/vector_access.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// One step, or several in a row.
struct Steps {
  Stores stores;
  Exprs next;

  Exprs roots() const {
    Exprs all = roots_of(stores);
    append(all, next);
    return all;
  }
  void set_roots(const Exprs& all) {
    jit::set_roots(stores, all);
    next.assign(all.end() - std::ssize(next), all.end());
  }
};

/// The steps at `places`. Nothing, if one of them may touch what an earlier one has stored.
std::optional<Steps> in_a_row(Builder& builder, const Steps& one, const Exprs& carried, const Var& step,
                              const std::vector<Index>& places) {
  Steps all{{}, carried};
  const auto meets_store = [&](const Memory* memory, const Index& index, bool is_computed) {
    return any_of(all.stores, [&](const Store& store) {
      const Range distance = (store.index - index).range();
      return store.memory == memory && (is_computed || (distance.low <= 0 && 0 <= distance.high));
    });
  };
  for (const Index& place : places) {
    bool meets = false;
    Steps own = one;
    own.set_roots(builder.rewrite(one.roots(), [&](Expr old, ExprNode& node) {
      if (const auto value = std::find(carried.begin(), carried.end(), old); value != carried.end())
        return all.next[static_cast<size_t>(value - carried.begin())];
      if (!old->free.has(step)) return old;
      for (Index& index : node.indices) index = index.substitute(step, place);
      meets |= !node.axes.empty() ||
               (node.memory() && meets_store(node.memory(), node.indices[0], node.is<forms::Gather>()));
      return builder.make(std::move(node));
    }));
    for (Store& store : own.stores) {
      if (store.guard == builder.truth(false)) continue;
      store.index = store.index.substitute(step, place);
      if (meets || meets_store(store.memory, store.index, false)) return std::nullopt;
      all.stores.push_back(store);
    }
    all.next = own.next;
  }
  return all;
}

/// The steps to take singly, so that the batches after them store whole vectors.
int64_t steps_before_batches(const Store& store, const Var& step, int64_t batch) {
  const int64_t lowest = store.index.stride(step) < 0 ? batch - 1 : 0;
  for (const int64_t alignment : {batch, tuning::gpu_lanes}) {
    for (int64_t count = 0; count < batch; ++count) {
      if (mod(store.index.substitute(step, count + lowest), alignment) == 0) return count;
    }
  }
  return 0;
}

/// For the lines at which `var` has these values.
void take_steps(TreeBuilder& tree, const Stage& stage, const Var& var, const std::vector<Index>& lines) {
  Builder& builder = tree.builder();
  const Var step = stage.step.value();
  Steps one{substitute_each(builder, stage.stores, var, lines), {}};
  Exprs carried, firsts;
  for (const Exprs& copy : builder.substitute_each(stage.operands, var, lines)) {
    carried.insert(carried.end(), copy.begin(), copy.begin() + std::ssize(copy) / 2);
    one.next.insert(one.next.end(), copy.begin() + std::ssize(copy) / 2, copy.end());
  }
  for (Expr value : carried) firsts.push_back(value->operands[0]);
  tree.compute(one.roots());
  tree.add(statements::Declare{carried, firsts});
  const auto singly = [&](const Axis& steps) {
    tree.loop(steps, carried, [&] {
      // A step reads all before it writes, and two of its stores may be to one place.
      tree.compute(one.roots());
      for (const Store& store : one.stores) tree.write({store});
      return one.next;
    });
  };

  int64_t batch = tuning::gpu_recurrence_batch;
  while (batch > 1 && batch * text_size(one.roots()) > tuning::max_unrolled_text) batch /= 2;
  if (!tree.target().gpu_schedules || batch == 1 || step.extent() < 4 * batch || one.stores.empty())
    return singly(step);
  const int64_t head = steps_before_batches(one.stores.back(), step, batch);
  const Var turn = builder.var((step.extent() - 1 - head) / batch);  // the last step also stores the registers
  const Index start = Index(turn) * batch + head;
  std::optional<Steps> several = in_a_row(builder, one, carried, step, progression(start, batch));
  if (!several) return singly(step);
  several->set_roots(builder.rewrite(vectorize_loads(builder, several->roots()), [&](Expr old, ExprNode& node) {
    // The carried values are declared already, whatever has become of the loads of their first ones.
    const auto is_same = [&](Expr value) { return value->form == old->form; };
    const auto own = std::find_if(carried.begin(), carried.end(), is_same);
    return own != carried.end() ? *own : builder.make(std::move(node));
  }));
  singly({step, 0, head, 1, batch});
  tree.loop(turn, carried, [&] {
    tree.bind(step, start);  // the carried values vary with it
    tree.compute(several->roots());
    tree.write(several->stores);
    return several->next;
  });
  singly({step, turn.extent() * batch + head, step.extent(), 1, batch});
}

void on_gpu(TreeBuilder& tree, Stage& stage) {
  const Var line = flatten_axes(tree.builder(), stage, std::vector<Var>(stage.domain));
  // Lines are often few, and small groups spread them over the most units.
  const int64_t items = std::min<int64_t>(2 * tuning::warp_items, tree.target().max_group_size);
  const int64_t groups = ceil_div(line.extent(), items);
  const Index first = Index(tree.groups(groups)) * items;
  const Var item = tree.let(first + tree.items(items), {0, groups * items});
  tree.when(tree.builder().less(item, line.extent()),
            [&] { take_steps(tree, stage, line, {tree.let(item, line.range)}); });
}

void on_cpu(TreeBuilder& tree, Stage& stage) {
  if (stage.domain.empty()) flatten_axes(tree.builder(), stage, {});
  Builder& builder = tree.builder();
  const Var across = stage.domain.back();
  const int64_t extent = across.extent();
  Vectors vectors{choose_vectors(stage.roots(), across, extent).width, 1};
  // Each step waits for the last, so only other lines can fill the time. Lines that lie apart would crowd the cache.
  const bool are_adjacent = all_of(stage.stores, [&](const Store& store) { return store.index.stride(across) <= 1; });
  if (are_adjacent && extent >= 16 * vectors.width && 2 * text_size(stage.roots()) <= tuning::max_unrolled_text)
    vectors.copies = 2;

  const int64_t span = vectors.span();
  const int64_t whole = extent / span;
  Shape counts = stage.shape();
  counts[counts.size() - 1] = ceil_div(extent, span);
  const std::vector<Var> at = tree.grid(counts);
  for (size_t axis = 0; axis + 1 < at.size(); ++axis) tree.bind(stage.domain[axis], at[axis]);
  // Its range keeps both tests, so that the text is the same for any extent.
  const Var block = tree.let(at.back(), {0, whole + 1});
  tree.when(builder.less(block, whole), [&] {
    const Index start = Index(tree.let(block, {0, std::max<int64_t>(whole - 1, 0)})) * span;
    take_steps(tree, stage, across, progression(start + tree.lanes(vectors.width), vectors.copies, vectors.width));
  });
  tree.when(builder.less(whole - 1, block), [&] {
    tree.loop({across, whole * span, extent, 1, span}, [&] { take_steps(tree, stage, across, {across}); });
  });
}

}  // namespace

Schedule recurrence(TreeBuilder& tree, Stage stage) {
  tree.target().gpu_schedules ? on_gpu(tree, stage) : on_cpu(tree, stage);
  return tree.finish("a recurrence");
}

}  // namespace sinter::jit
