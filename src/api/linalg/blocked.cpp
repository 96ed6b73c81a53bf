#include "api/linalg/blocked.hpp"

#include "api/complex.hpp"
#include "api/linalg/batch.hpp"
#include "api/primitives.hpp"
#include "sinter/creation.hpp"
#include "sinter/math.hpp"

namespace sinter::detail::matrices {
namespace {

using Work = ops::Panel::Work;

/// The largest elements would otherwise need more than the 32 kB of local memory that any device has.
int64_t width_for(const Term& matrices) { return ops::Panel::max_width / (matrices.type() == DType::c128 ? 2 : 1); }

/// Before any step is recorded: for matrices far too large, that alone would take hours.
void check_room_for(const Term& matrices) { matrices.context().check_fits(matrices.size() * size_of(matrices.type())); }

/// With a last axis for the parts of an element, as a panel's kernel takes and gives matrices.
Term in_parts(const Term& matrices) {
  return is_complex(matrices.type()) ? Term(interleaved(matrices)).reshaped(matrices.shape() + Shape{2})
                                     : matrices.extended(1);
}

Term from_parts(const Term& parts) {
  return parts.extent(-1) == 2 ? Term(from_interleaved(parts, axes_between(parts.shape(), 0, 3))) : parts.along(3, 0);
}

/// The result is in parts, and so must a triangle be.
Term work_on(Work work, const Term& matrices, const Handle& triangle = nullptr) {
  graph::Inputs inputs{ops::Panel{work}.is_in_place() ? copy_of(in_parts(matrices)) : in_parts(matrices), triangle};
  const Op& first = inputs.all()[0]->op;
  return record({ops::Panel{work}, first.type, first.shape}, std::move(inputs));
}

Term solve_panel(Work work, const Term& triangle, const Term& sides) {
  return sides.size() == 0 ? sides : from_parts(work_on(work, sides, triangle));
}

Term written(const Term& whole, const slice& rows, const slice& columns, const Term& part) {
  return assign(whole, std::array<Subscript, 3>{slice(), rows, columns}, Handle(part));
}

}  // namespace

Elimination::Elimination(Term matrices) : sign_(matrices.filled({matrices.shape()[0]}, 1)) {
  check_room_for(matrices);
  const int64_t count = matrices.shape()[0];
  for (int64_t height = matrices.extent(-2); height > 0; height = matrices.extent(-2)) {
    const int64_t width = std::min(height, width_for(matrices));
    const slice first(width), later(width, none);
    // Two more columns learn the order of the rows, and its sign.
    const Term places = matrices.range(height).as(matrices.type()).broadcast({count, 1, height});
    const Term panel = work_on(
        Work::lu,
        joined({matrices.block(slice(), first).transposed(), places, matrices.filled({count, 1, height}, 1)}, 1));
    const Term columns = from_parts(panel);
    const Term order = Term(real(columns.along(1, width))).as(DType::i32).extended(1);
    sign_ = sign_ * columns.block(width + 1, 0);

    const Term right = matrices.block(slice(), later);
    const Term top = solve_panel(Work::solve_unit_lower, panel, gather_along(right, 1, order.along(1, first)));
    rows_.push_back({panel, top});
    matrices = gather_along(right, 1, order.along(1, later)) - product(columns.block(first, later).transposed(), top);
  }
}

Term Elimination::pivots() const {
  std::vector<Handle> parts;
  for (const auto& [panel, rest] : rows_)
    parts.push_back(diagonals_of(from_parts(panel).along(1, slice(rest.extent(-2)))));
  return joined(std::move(parts), 1);
}

Term Elimination::solution() const {
  const int64_t size = rows_[0].panel.shape()[2];
  const int64_t sides = rows_.back().rest.extent(-1);
  Term x = sign_.filled({sign_.size(), size, sides}, 0);
  int64_t end = size;
  for (auto rows = rows_.rbegin(); rows != rows_.rend(); ++rows) {
    const Term& rest = rows->rest;
    Term own = rest.along(2, slice(size - end, none));
    if (end < size) own = own - product(rest.along(2, slice(size - end)), x.along(1, slice(end, none)));
    const int64_t begin = end - rest.extent(-2);
    x = written(x, slice(begin, end), slice(), solve_panel(Work::solve_upper, rows->panel, own));
    end = begin;
  }
  return x;
}

Term solve_lower(const Term& lower, Term sides, bool has_unit_diagonal) {
  check_room_for(lower);
  const int64_t panel_width = width_for(lower);
  Term x = sides.filled(sides.shape(), 0);
  for (int64_t begin = 0; begin < lower.extent(-1); begin += panel_width) {
    const slice own(begin, begin + panel_width);
    const Term part = solve_panel(has_unit_diagonal ? Work::solve_unit_lower : Work::solve_lower,
                                  in_parts(lower.block(own, own).transposed()), sides.along(1, slice(panel_width)));
    x = written(x, own, slice(), part);
    sides =
        sides.along(1, slice(panel_width, none)) - product(lower.block(slice(begin + panel_width, none), own), part);
  }
  return x;
}

Term cholesky_factor(const Term& matrices) {
  check_room_for(matrices);
  // Rows are brought up to date only at their turn, which spares the lower triangle: first a band of them by all before
  // it, and then each panel by those before it in the band.
  const int64_t width = width_for(matrices), height = 4 * width, size = matrices.extent(-1);
  Term upper = matrices.filled(matrices.shape(), 0);
  const auto updated = [&](const Term& rows, int64_t from, int64_t begin) {
    const Term done = upper.block(slice(from, begin), slice(begin, none));
    return from == begin ? rows : rows - product(done.along(2, slice(rows.extent(-2))).adjoint(), done);
  };
  for (int64_t top = 0; top < size; top += height) {
    const Term band = updated(matrices.block(slice(top, top + height), slice(top, none)), 0, top);
    for (int64_t own = 0; own < band.extent(-2); own += width) {
      const int64_t begin = top + own;
      const Term rows = updated(band.block(slice(own, own + width), slice(own, none)), top, begin);
      upper =
          written(upper, slice(begin, begin + width), slice(begin, none), from_parts(work_on(Work::cholesky, rows)));
    }
  }
  return upper;
}

Reflections::Reflections(const Term& matrices)
    : upper_(matrices.filled(
          {matrices.shape()[0], std::min(matrices.extent(-2), matrices.extent(-1)), matrices.extent(-1)}, 0)) {
  check_room_for(matrices);
  const int64_t panel_width = width_for(matrices);
  // No square of an element then overflows. A column's scale changes only its own part of R.
  const Term scale = scale_of(matrices, 1);
  Term rest = each_part(Opcode::divide, matrices, scale);
  for (int64_t begin = 0; begin < upper_.extent(-2); begin += panel_width) {
    const int64_t width = std::min(upper_.extent(-2) - begin, panel_width);
    const int64_t height = rest.extent(-2);
    const slice first(width), later(width, none);
    const Term zeros = rest.filled({rest.shape()[0], width, width}, 0);
    const Term panel =
        from_parts(work_on(Work::qr, joined({rest.along(2, first).transposed(), zeros}, 2))).transposed();
    const Term down = rest.range(height).extended(1), across = rest.range(width);
    const Block& block = blocks_.emplace_back(
        Block{choose(down > across, panel.along(1, slice(height)), (down == across).as(rest.type())),
              panel.along(1, slice(height, none))});

    const Term right = rest.along(2, later);
    rest = right - product(block.vectors, product(block.factor.adjoint(), product(block.vectors.adjoint(), right)));
    upper_ = written(upper_, slice(begin, begin + width), slice(begin, none),
                     joined({triangle(panel.along(1, first), 0, true), rest.along(1, first)}, 2));
    rest = rest.along(1, later);
  }
  upper_ = each_part(Opcode::multiply, upper_, scale);
}

Term Reflections::orthogonal(int64_t columns) const {
  const int64_t panel_width = width_for(upper_);
  const int64_t last_begin = (std::ssize(blocks_) - 1) * panel_width;
  Term q = identity_like(upper_, blocks_.back().vectors.extent(-2), columns - last_begin);
  for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
    // The later reflections have changed only a corner.
    if (block != blocks_.rbegin()) {
      const slice corner(panel_width, none);
      q = written(identity_like(q, q.extent(-2) + panel_width, q.extent(-1) + panel_width), corner, corner, q);
    }
    q = q - product(block->vectors, product(block->factor, product(block->vectors.adjoint(), q)));
  }
  return q;
}

Term upper_factor(const Term& matrices) {
  const int64_t count = matrices.shape()[0], rows = matrices.extent(-2), columns = matrices.extent(-1);
  const int64_t band = std::max<int64_t>(2048, 8 * columns);
  if (rows < 2 * band) return Reflections(matrices).upper();
  const int64_t bands = ceil_div(rows, band);
  const Term padded = joined({matrices, matrices.filled({count, bands * band - rows, columns}, 0)}, 1);
  return upper_factor(
      Reflections(padded.reshaped({count * bands, band, columns})).upper().reshaped({count, bands * columns, columns}));
}

}  // namespace sinter::detail::matrices
