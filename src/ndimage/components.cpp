#include "ndimage/components.hpp"

namespace sinter::detail::ndimage {
namespace {

Term forest_of(const Grid& grid, const Term& array) {
  const Term values = grid.laid_out(array);
  std::vector<int> offsets = grid.earlier_offsets();
  const auto joins_rows = static_cast<int64_t>(std::erase(offsets, -1));
  const int64_t count = std::ssize(offsets);
  Term parents =
      run({"start_runs", values.type(), 1, grid.size(), 16, {joins_rows}}, DType::i32, {grid.size()}, {values});
  if (count == 0) return parents;
  return run_in_place({"join_runs", values.type(), 1, grid.size(), 16 * count, {count, joins_rows}},
                      {std::move(parents), values, upload_beside(values, offsets)});
}

}  // namespace

Term roots_of(const Term& parents) {
  return run_in_place({"point_to_roots", DType::i32, 1, parents.size(), 16}, {parents});
}

Components::Components(const Grid& grid, const Term& array) : grid_(grid), roots_(roots_of(forest_of(grid, array))) {}

std::pair<Term, Term> Components::numbered() const {
  const Term places = roots_.range(roots_.size());
  const Term numbers = scan(Combiner::sum, (roots_ == places && places > 0).as(DType::i32), 0);
  return {gather(numbers, 0, grid_.cut_out(roots_)), numbers};
}

Term Components::pooled(Combiner combiner, const Term& takes_part, const Term& value) const {
  const Term roots = grid_.cut_out(roots_);
  const Term places = choose(takes_part && roots != 0, roots, -1).flat();
  return gather(scatter(combiner, value.filled({roots_.size()}, 0), places, value.broadcast({1, places.size(), 1})), 0,
                roots);
}

Term Components::touching(const Term& seeds) const {
  return pooled(Combiner::any, seeds, constant_node(roots_.context(), DType::boolean, 1));
}

Term Components::sizes() const {
  return pooled(Combiner::sum, constant_node(roots_.context(), DType::boolean, 1),
                constant_node(roots_.context(), DType::i32, 1));
}

std::pair<Handle, int64_t> label(Handle mask, const Window& structure) {
  const Term values = cast(std::move(mask), DType::boolean);
  const Grid grid(values, structure, "ndimage::label");
  if (values.size() == 0 || values.rank() == 0)
    return {values.as(DType::i32), values.size() == 0 ? 0 : values.read<std::int32_t>()[0]};
  const auto [labels, begun] = Components(grid, values).numbered();
  const Handle stored_labels = labels, stored_begun = begun;
  eval(std::array{&stored_labels, &stored_begun});
  return {stored_labels, begun.along(0, -1).read<std::int32_t>()[0]};
}

}  // namespace sinter::detail::ndimage
