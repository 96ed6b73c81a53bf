// To gather the elements that a mask selects takes several kernels, and a wait for their count. Often neither is
// needed:
//
//   a.at(m) = f(a(m))    is    a = where(m, f(a), a)
//   mean(a(m))           is    sum(where(m, a, 0)) / sum(m)
//
// So element-wise work on them is recorded for the whole array, beside a recipe for the gathered form.

#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "api/term.hpp"
#include "base/containers.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {

class Selected {
 public:
  /// The values at all places of the mask.
  struct Spread {
    Handle values, mask;
    /// Of the recipe.
    int depth = 0;
  };

  Selected(Spread spread, std::function<Handle()> gather) : spread_(std::move(spread)), gather_(std::move(gather)) {}

  /// Nothing, once they are gathered.
  std::optional<Spread> spread() {
    const std::unique_lock lock = locked();
    return gathered_ ? std::nullopt : std::optional(spread_);
  }

  const Handle& gathered() {
    const std::unique_lock lock = locked();
    if (gathered_) return gathered_;
    const bool mode = std::exchange(lazy::modes().fast_math, fast_math_);
    try {
      gathered_ = gather_();
    } catch (...) {
      lazy::modes().fast_math = mode;
      throw;
    }
    lazy::modes().fast_math = mode;
    spread_ = {};
    gather_ = nullptr;
    return gathered_;
  }

 private:
  /// Another thread may hold it through a wait.
  std::unique_lock<std::mutex> locked() {
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) {
      runtime::prepare_to_wait();
      lock.lock();
    }
    return lock;
  }

  std::mutex mutex_;
  Spread spread_;
  std::function<Handle()> gather_;
  bool fast_math_ = lazy::modes().fast_math;
  Handle gathered_;
};

namespace masked {
namespace {

using Spread = Selected::Spread;

/// A long recipe is cheaper on the few elements, and is run by recursion.
constexpr int max_depth = 32;
/// Each selection keeps a whole array alive, where no retention sees it.
constexpr int max_open_selections = 16;
constexpr size_t max_open_recipes = 128;

std::optional<Spread> spread_of(const Handle& array) {
  return array && array->op.is<ops::Masked>() ? array->op.as<ops::Masked>().selected->spread() : std::nullopt;
}

void settle(Handle& array) {
  if (array && array->op.is<ops::Masked>()) array = Handle(settled(array));
}

/// Gathers the oldest of this thread's, if it has too many.
void keep_few_open(const std::shared_ptr<Selected>& newest, bool is_selection) {
  struct Open {
    std::weak_ptr<Selected> selected;
    bool is_selection;
  };
  thread_local std::deque<Open> open;
  std::erase_if(open, [](const Open& each) { return each.selected.expired(); });
  open.push_back({newest, is_selection});
  const auto selections = [] {
    return std::count_if(open.begin(), open.end(), [](const Open& each) { return each.is_selection; });
  };
  for (; open.size() > max_open_recipes || selections() > max_open_selections; open.pop_front()) {
    try {
      if (const std::shared_ptr<Selected> oldest = open.front().selected.lock()) oldest->gathered();
    } catch (const Error&) {  // it is thrown again if that array is read
    }
  }
}

Handle node_for(Spread spread, std::function<Handle()> gather) {
  runtime::Context& context = spread.values->context;
  const DType type = spread.values->op.type;
  const bool is_selection = spread.depth == 0;
  auto selected = std::make_shared<Selected>(std::move(spread), std::move(gather));
  keep_few_open(selected, is_selection);
  return graph::make_node(context, Op(ops::Masked{std::move(selected)}, type), graph::Inputs());
}

/// Whether the subscripts are one mask, for all of the array's axes.
bool is_whole_mask(const Handle& array, std::span<const Subscript> subscripts) {
  if (subscripts.size() != 1 || !subscripts[0].array) return false;
  const graph::Node& mask = *subscripts[0].array;
  return mask.op.type == DType::boolean && mask.op.shape == array->op.shape && &mask.context == &array->context &&
         mask.op.size() > 0 && !mask.op.shape.empty();
}

/// The value's spread form, if it is selected by the mask that it is written through.
std::optional<Spread> spread_for(const Handle& array, std::span<const Subscript> subscripts, const Operand& value) {
  std::optional<Spread> spread = spread_of(value.array);
  return spread && is_whole_mask(array, subscripts) && spread->mask == subscripts[0].array ? spread : std::nullopt;
}

}  // namespace

const Handle& settled(const Handle& array) {
  return array && array->op.is<ops::Masked>() ? array->op.as<ops::Masked>().selected->gathered() : array;
}

Handle subscript(Handle array, std::span<const Subscript> subscripts) {
  if (!is_whole_mask(array, subscripts)) return detail::subscript(std::move(array), subscripts);
  return node_for({array, subscripts[0].array}, [array, mask = subscripts[0]] {
    return detail::subscript(array, {&mask, 1});
  });
}

Handle apply(Opcode opcode, DType working, std::span<Operand> operands) {
  const auto is_masked = [](const Operand& operand) { return operand.array && operand.array->op.is<ops::Masked>(); };
  if (!any_of(operands, is_masked)) return detail::apply(opcode, working, operands);

  const auto gather = [opcode, working, own = std::vector(operands.begin(), operands.end())] {
    std::vector<Operand> all = own;
    for (Operand& operand : all) settle(operand.array);
    return detail::apply(opcode, working, all);
  };
  // A power of integers tests its exponents, and those that are not selected may be bad.
  if (opcode == Opcode::pow && !is_inexact(working)) return gather();
  Spread result;
  for (Operand& operand : operands) {
    if (!operand.array || (!is_masked(operand) && operand.array->op.shape.empty())) continue;
    const std::optional<Spread> spread = spread_of(operand.array);
    if (!spread || spread->depth >= max_depth || (result.mask && result.mask != spread->mask)) return gather();
    result = {nullptr, spread->mask, std::max(result.depth, spread->depth + 1)};
    operand.array = spread->values;
  }
  result.values = detail::apply(opcode, working, operands);
  return node_for(std::move(result), gather);
}

Handle astype(Handle array, DType type) {
  const std::optional<Spread> spread = spread_of(array);
  if (!spread || spread->depth >= max_depth) {
    settle(array);
    return detail::astype(std::move(array), type);
  }
  return node_for({detail::astype(spread->values, type), spread->mask, spread->depth + 1},
                  [array, type] { return detail::astype(settled(array), type); });
}

Handle assign(Handle array, std::span<const Subscript> subscripts, Operand value) {
  if (const std::optional<Spread> spread = spread_for(array, subscripts, value))
    return map(Opcode::where, spread->mask, cast(spread->values, array->op.type), array);
  settle(value.array);
  return detail::assign(std::move(array), subscripts, std::move(value));
}

Handle modify(Handle array, std::span<const Subscript> subscripts, Opcode opcode, DType working, Operand value) {
  if (const std::optional<Spread> spread = spread_for(array, subscripts, value))
    return map(Opcode::where, spread->mask, detail::modify(array, {}, opcode, working, spread->values), array);
  settle(value.array);
  return detail::modify(std::move(array), subscripts, opcode, working, std::move(value));
}

Handle reduce(Reduction reduction, Handle array, const Axes& axes, KeepDims keep) {
  // The others need a count: an extreme of nothing is an error.
  const bool starts_at_one = reduction == Reduction::prod || reduction == Reduction::all;
  const bool needs_no_count =
      starts_at_one || reduction == Reduction::sum || reduction == Reduction::any || reduction == Reduction::mean;
  const std::optional<Spread> spread = spread_of(array);
  const DType type = array->op.type;
  if (!spread || !needs_no_count || !axes.all() || keep.value || axes.kept() || type == DType::f16 ||
      is_complex(type)) {
    settle(array);
    return detail::reduce(reduction, std::move(array), axes, keep);
  }
  const Term values = spread->values;
  const Term terms = choose(spread->mask, values, values.filled({}, starts_at_one ? 1 : 0));
  if (reduction != Reduction::mean) return terms.reduced(reduction);
  const DType working = working_type_on(array->context, to_quotient(type));
  const bool could_overflow = size_of(type) >= 8 || terms.size() > INT32_MAX;
  const Term total = (could_overflow ? terms.as(working) : terms).reduced(Reduction::sum).as(working);
  return (total / Term(spread->mask).reduced(Reduction::sum).as(working)).as(to_quotient(type));
}

}  // namespace masked
}  // namespace sinter::detail
