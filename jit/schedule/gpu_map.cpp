// Element-wise work on a GPU, with any reductions that one item can run. An item takes several elements, so that
// enough loads are in flight and a Philox block's words are all used.

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/reductions.hpp"
#include "schedule/schedule.hpp"
#include "schedule/vector_access.hpp"
#include "transform/axes.hpp"

namespace sinter::jit {
namespace {

int64_t elements_per_item(Builder& builder, const Stage& stage, const Var& flat, const Target& target) {
  const Exprs roots = stage.roots();
  const int64_t text = text_size(roots);
  // Elements in different blocks of a split reduction could not share its loop.
  for (Expr reduction : find_all<forms::Reduction>(roots)) {
    if (!suits_vector_access(builder, reduction->axes[0].begin, flat, 4)) return 1;
  }
  if (!find_all<forms::Draw>(roots).empty() && text <= 800) return 4;
  // Long loops keep an item busy, and then the count of items is what matters.
  if (work(roots) > 2 * static_cast<double>(text) && stage.size() < 2048 * int64_t{target.compute_units}) return 1;
  if (find_all<forms::Load>(roots).size() > 24 || stage.stores.size() > 8) return text <= 400 ? 2 : 1;
  return text <= 200 ? 4 : text <= 400 ? 2 : 1;
}

/// Neighbouring elements suit vectors. Otherwise an item's elements lie a group apart, and its accesses coalesce.
bool prefers_neighbours(Builder& builder, const Stage& stage, const Var& flat, int64_t lanes) {
  const auto needs_neighbours = [&](Expr expr) {
    return expr->is<forms::Draw>() || (expr->is<forms::Reduction>() && expr->axes[0].begin.uses(flat));
  };
  if (any_of(reachable(stage.roots()), needs_neighbours)) return true;
  if (flat.extent() % lanes != 0) return false;
  int balance = 0;
  for (const Store& store : stage.stores) balance += suits_vector_access(builder, store.index, flat, lanes) ? 1 : -2;
  for (Expr load : find_all<forms::Load>(stage.roots())) {
    if (load->free.has(flat)) balance += suits_vector_access(builder, load->indices[0], flat, lanes) ? 1 : -1;
  }
  return balance > 0;
}

}  // namespace

Launch gpu_map(Evaluator& evaluator, Stage stage, bool large) {
  Builder& builder = evaluator.builder();
  const Var flat = flatten_axes(builder, stage, std::vector<Var>(stage.domain));
  const int64_t size = flat.extent();
  const int64_t group = std::min(256, evaluator.target().max_group_size);
  const int64_t lanes = large ? elements_per_item(builder, stage, flat, evaluator.target()) : 1;
  const bool neighbours = lanes == 1 || prefers_neighbours(builder, stage, flat, lanes);
  const int64_t groups = ceil_div(size, group * lanes);

  ReductionLowering(builder, !large ? 1 : lanes == 1 ? 8 : 4).lower(stage.stores);
  std::vector<Index> elements;
  if (neighbours) {
    const Var item = evaluator.input("get_global_id(0)", {0, ceil_div(size, lanes) - 1});
    evaluator.writer().line("if (" + evaluator.indices().offset(item).text +
                            " >= " + evaluator.indices().bound(item.extent()).text + ") return;");
    elements = progression(Index(item) * lanes, lanes);
  } else {
    const std::string first = group_id(group) + " * " + std::to_string(group * lanes) + " + get_local_id(0)";
    elements = progression(evaluator.input(first, {0, (groups - 1) * group * lanes + group - 1}), lanes, group);
  }
  // The guard is made for a variable of the wider range, since it would fold away for the domain's own.
  const Var padded = builder.var(groups * group * lanes + 1);
  Stores stores = substitute(builder, stage.stores, flat, padded);
  restrict_to(builder, stores, builder.less(padded, size));
  stores = substitute_each(builder, stores, padded, elements);
  if (large) vectorize_loads(builder, stores);
  evaluator.store(stores);
  return {"element-wise, " + std::to_string(lanes) + " an item", groups, group};
}

}  // namespace sinter::jit
