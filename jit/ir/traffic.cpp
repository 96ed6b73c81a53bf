#include "ir/traffic.hpp"

#include <algorithm>
#include <map>

#include "base/containers.hpp"

namespace sinter::jit {
namespace {

void add_vars(const Index& index, std::vector<Var>& vars) {
  for (const Index::Summand& term : index.terms()) {
    if (term.atom->kind == Atom::Kind::var) add_once(vars, term.atom->var);
    add_vars(term.atom->left, vars);
    add_vars(term.atom->right, vars);
  }
}

/// The accesses to one buffer touch no more elements than they have places, or than lie between their ends.
class Footprint {
 public:
  /// `offset` is the part of the place that is computed, if any.
  void add(const Memory* memory, const Index& index, Expr offset) {
    std::vector<Var> vars;
    add_vars(index, vars);
    for (Expr part : offset != nullptr ? reachable({offset}) : Exprs()) {
      for (const Index& inner : part->indices) add_vars(inner, vars);
    }
    double places = 1;
    for (const Var& var : vars) places *= static_cast<double>(var.extent());
    const Range whole{0, memory->size - 1};
    const Range range = offset != nullptr ? whole : index.range();
    places_ += std::min(places, static_cast<double>(range.extent()));
    reach_ = {std::max(std::min(reach_.low, range.low), whole.low),
              std::min(std::max(reach_.high, range.high), whole.high)};
    element_bytes_ = size_of(memory->type);
  }

  int64_t bytes() const {
    return static_cast<int64_t>(std::clamp(static_cast<double>(reach_.extent()), 0.0, places_)) * element_bytes_;
  }

 private:
  double places_ = 0;
  Range reach_{max_elements, -1};
  int64_t element_bytes_ = 0;
};

}  // namespace

Traffic traffic_of(const KernelIR& ir) {
  std::map<size_t, Footprint> reads, writes;
  for (Expr expr : reachable(ir.roots())) {
    if (expr->memory() != nullptr)
      reads[expr->memory()->buffer].add(expr->memory(), expr->indices[0],
                                        expr->is<forms::Gather>() ? expr->operands[0] : nullptr);
  }
  for (const Stage& stage : ir.stages) {
    for (const Store& store : stage.stores) writes[store.memory->buffer].add(store.memory, store.index, store.offset);
  }
  Traffic traffic;
  for (const auto& [buffer, footprint] : reads) traffic.bytes_read += footprint.bytes();
  for (const auto& [buffer, footprint] : writes) traffic.bytes_written += footprint.bytes();
  return traffic;
}

}  // namespace sinter::jit
