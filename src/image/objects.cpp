// Choosing and dividing objects.

#include "api/searching.hpp"
#include "image/support.hpp"
#include "ndimage/components.hpp"
#include "ndimage/measurements.hpp"

namespace sinter::detail::pictures {
namespace {

using ndimage::Components;

ndimage::Grid grid_of(const Term& array, int connectivity, std::string_view caller) {
  if (array.rank() == 0) throw ShapeError(fmt::format("{}: the array has no axes", caller));
  check_within(connectivity, 1, max_rank, caller, "the connectivity");
  return {array, ndimage::Footprint::neighbours(array.rank(), connectivity, caller), caller};
}

/// Numbers in the order of the heights, all below the largest that 32 bits hold. NaN is highest.
Term levels_of(const Term& height) {
  if (height.type() == DType::f32) return minimum(ordered_bits(height + 0.0), int64_t{UINT32_MAX} - 1);
  if (size_of(height.type()) <= 2 && !is_inexact(height.type()))
    return (height.as(DType::i32) + (1 << 15)).as(DType::u32);
  return rank_among(sorted(height.flat()), height, Side::left).as(DType::u32);
}

}  // namespace

Handle remove_small_objects(const Handle& objects, int64_t min_size, int connectivity) {
  constexpr const char* caller = "image::remove_small_objects";
  const Term values = objects;
  ndimage::check_are_labels(values, caller);
  const ndimage::Grid grid = grid_of(values, connectivity, caller);
  if (values.size() == 0) return objects;
  if (values.type() == DType::boolean)
    return Components(grid, values).sizes() >= std::clamp<int64_t>(min_size, 1, INT32_MAX);
  const Term sizes =
      ndimage::Groups::of_labels(values, std::max<int64_t>(ndimage::largest_label(values, caller), 1)).sizes();
  const Term kept = choose(gather(sizes, 0, values.as(DType::i32) - 1) >= min_size, values, 0);
  return with_check(kept, values < 0,
                    [](Bits /*value*/) { throw Error("image::remove_small_objects: a label is negative"); });
}

Handle clear_border(const Handle& objects, int64_t buffer_size) {
  constexpr const char* caller = "image::clear_border";
  const Term values = objects;
  ndimage::check_are_labels(values, caller);
  check_within(static_cast<double>(buffer_size), 0, INT32_MAX, caller, "buffer_size");
  const ndimage::Grid grid = grid_of(values, max_rank, caller);
  if (values.size() == 0) return objects;
  return choose(
      Components(grid, values).touching(ndimage::is_near_border(values, std::vector(values.rank(), buffer_size + 1))),
      0, values);
}

// The flood's keys are the one fixed point of `raise_flood`, in whatever order the elements are visited.
Handle watershed(const Handle& height, const Handle& markers, const Handle& mask, int connectivity) {
  constexpr const char* caller = "image::watershed";
  const Term values = height, given = markers;
  ndimage::check_are_labels(given, caller);
  for (const Handle& other : {markers, mask}) {
    if (other && shape_of(other) != values.shape()) {
      throw ShapeError(fmt::format("{}: the markers and the mask must have the heights' shape {}, and not {}", caller,
                                   to_string(values.shape()), to_string(shape_of(other))));
    }
  }
  const ndimage::Grid grid = grid_of(values, connectivity, caller);
  if (values.size() == 0) return markers;
  const Term is_within = mask ? cast(mask, DType::boolean) : constant_node(values.context(), DType::boolean, 1);
  const Term seeds = choose(is_within, given, 0), levels = levels_of(values);
  const Term heights = grid.laid_out(choose(is_within && seeds == 0, levels, int64_t{UINT32_MAX}), UINT32_MAX);
  const Term never = levels.as(DType::u64).filled({}, UINT64_MAX);
  const Term first_keys =
      grid.laid_out(choose(seeds != 0, levels.as(DType::u64) * (int64_t{1} << 32), never), UINT64_MAX);

  // An item of a GPU walks through its chunk with one load after another.
  const int64_t chunk = values.context().target().gpu_schedules ? 4 : 16, chunks = ceil_div(grid.size(), chunk);
  const Term offsets = ndimage::upload_beside(values, grid.offsets());
  const auto three_rounds = [&](Term state) {
    for (int64_t phase = 0; phase < 3; ++phase) {
      state = run_in_place({"raise_flood",
                            DType::u64,
                            1,
                            chunks,
                            4 * chunk * offsets.size(),
                            {offsets.size(), grid.size(), chunks, phase},
                            {chunk}},
                           {state, heights, offsets});
    }
    return state;
  };
  const auto is_flagged = [&](const Term& state) {
    return state.along(0, slice(grid.size(), grid.size() + chunks)) != 0;
  };
  const Term keys = ndimage::settle(joined({first_keys, never.broadcast({3 * chunks})}, 0), three_rounds, is_flagged);
  const Term upstream = run({"point_upstream", DType::u64, 1, grid.size(), 8 * offsets.size(), {offsets.size()}},
                            DType::i32, {grid.size()}, {keys, heights, offsets});
  return gather(grid.laid_out(seeds), 0, grid.cut_out(ndimage::roots_of(upstream)));
}

}  // namespace sinter::detail::pictures
