#include "transform/vector_access.hpp"

#include <map>
#include <optional>
#include <set>

#include "base/containers.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

struct Place {
  int64_t size;
  Index vector;
  int64_t element;
};

/// The largest vector in which the element's place is known.
std::optional<Place> place_of(const Memory* memory, const Index& index) {
  if (memory->space != Memory::Space::global) return std::nullopt;
  for (int64_t size = size_of(memory->type) == 8 ? tuning::gpu_lanes / 2 : tuning::gpu_lanes; size > 1; size /= 2) {
    if (!memory->is_padded && memory->size % size != 0) continue;
    if (const Index element = mod(index, size); element.is_constant())
      return Place{size, div(index, size), element.constant()};
  }
  return std::nullopt;
}

using VectorKey = std::tuple<size_t, int64_t, Index>;

}  // namespace

Exprs vectorize_loads(Builder& builder, const Exprs& roots) {
  std::map<VectorKey, int> readers;
  for (Expr load : find_all<forms::Load>(roots)) {
    if (const auto place = place_of(load->memory(), load->indices[0]))
      ++readers[{load->memory()->buffer, place->size, place->vector}];
  }
  return builder.rewrite(roots, [&](Expr old, ExprNode& copy) {
    const auto place = old->is<forms::Load>() ? place_of(old->memory(), old->indices[0]) : std::nullopt;
    if (!place || readers[{old->memory()->buffer, place->size, place->vector}] < 2)
      return builder.make(std::move(copy));
    copy.form = forms::VectorLoad{old->memory(), place->size};
    copy.indices = {place->vector};
    return builder.pick(builder.make(std::move(copy)), static_cast<size_t>(place->element));
  });
}

void vectorize_loads(Builder& builder, Stores& stores) {
  set_roots(stores, vectorize_loads(builder, roots_of(stores)));
}

std::vector<Stores> group_stores(const Stores& stores, bool into_vectors) {
  std::map<VectorKey, std::map<int64_t, size_t>> vectors;
  for (size_t i = 0; into_vectors && i < stores.size(); ++i) {
    if (stores[i].offset != nullptr || stores[i].mode != Store::Mode::replace) continue;
    if (const auto place = place_of(stores[i].memory, stores[i].index)) {
      vectors[{stores[i].memory->buffer, place->size, place->vector}][place->element] = i;
    }
  }
  // By the first store of each group, so that the order does not vary with sizes.
  std::map<size_t, Stores> groups;
  std::set<size_t> packed;
  for (const auto& [key, elements] : vectors) {
    if (static_cast<int64_t>(elements.size()) != std::get<1>(key)) continue;
    for (const auto& [element, i] : elements) {
      groups[elements.begin()->second].push_back(stores[i]);
      packed.insert(i);
    }
  }
  for (size_t i = 0; i < stores.size(); ++i) {
    if (!packed.contains(i)) groups[i] = {stores[i]};
  }
  std::vector<Stores> result;
  result.reserve(groups.size());
  for (auto& [first, group] : groups) result.push_back(std::move(group));
  return result;
}

bool suits_vector_access(Builder& builder, const Index& index, const Var& var, int64_t lanes) {
  const Index start = Index(builder.var(ceil_div(var.extent(), lanes))) * lanes;
  const Index first = index.substitute(var, start);
  const Index span = index.substitute(var, start + lanes - 1) - first;
  return span == 0 || (span.is_constant() && mod(first, lanes).is_constant());
}

}  // namespace sinter::jit
