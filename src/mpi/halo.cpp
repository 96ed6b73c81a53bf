// A halo's rows may come from any rank, since blocks may be thinner than it. But they always lie near a block's ends.

#include <fmt/core.h>

#include <cstring>

#include "api/derivatives/marks.hpp"
#include "api/evaluation.hpp"
#include "api/host.hpp"
#include "mpi/blocks.hpp"
#include "mpi/link.hpp"
#include "sinter/mpi.hpp"

namespace sinter::detail {
namespace {

constexpr std::array<std::string_view, 5> border_names{"constant", "edge", "reflect", "symmetric", "wrap"};

/// The row that stands for one beyond the ends, or -1 for the constant.
int64_t row_within(int64_t row, int64_t total, Border border) {
  if (row >= 0 && row < total) return row;
  if (border == Border::constant) return -1;
  if (border == Border::edge || total == 1) return std::clamp<int64_t>(row, 0, total - 1);
  if (border == Border::wrap) return floor_mod(row, total);
  const int64_t period = border == Border::reflect ? 2 * total - 2 : 2 * total;
  const int64_t turned = floor_mod(row, period);
  return std::min(turned, (border == Border::reflect ? period : period - 1) - turned);
}

/// Rows of one owner that are neighbours both in its block and in a halo, where they start at `place`.
struct Run {
  int owner;
  Rows rows;
  int64_t place;
};

class Exchange {
 public:
  /// Takes the block's ends to the host.
  Exchange(Link& link, const Term& block, int64_t depth, Border border, const Scalar& value)
      : link_(link),
        top_(link.scratch(0)),
        bottom_(link.scratch(1)),
        halo_(link.scratch(2)),
        depth_(depth),
        reach_(depth + (border == Border::reflect ? 1 : 0)),
        border_(border),
        row_bytes_(row_bytes(block)) {
    detail::refuse_derivative(block, "an exchange between ranks");
    bring_into_memory(block);
    const int64_t rows = block.shape()[0];
    top_ = download_bytes(block.along(0, slice(reach_)), std::move(top_));
    bottom_ = download_bytes(block.along(0, slice(std::max<int64_t>(rows - reach_, 0), none)), std::move(bottom_));
    halo_ = host_bytes(2 * depth * row_bytes_, std::move(halo_));
    if (border == Border::constant) fill_halo(block.type(), value);
  }

  /// The rows before the block, and then those after it.
  const std::string& run(const Blocks& blocks) {
    const Rows own = blocks.of(link_.rank());
    std::vector<Link::Message> sends, receives;
    for (const Run& run : runs_for(own, blocks))
      receives.push_back({run.owner, rows_in(halo_, run.place, run.rows.count())});
    for (int peer = 0; peer < link_.size(); ++peer) {
      const Rows theirs = blocks.of(peer);
      const bool is_near = theirs.first - depth_ < own.end && theirs.end + depth_ > own.first;
      if (!is_near && theirs.first >= depth_ && theirs.end + depth_ <= blocks.total()) continue;
      for (const Run& run : runs_for(theirs, blocks)) {
        if (run.owner != link_.rank()) continue;
        const bool is_top = run.rows.end <= own.first + reach_;
        sends.push_back({peer, rows_in(is_top ? top_ : bottom_,
                                       run.rows.first - (is_top ? own.first : own.end - reach_), run.rows.count())});
      }
    }
    link_.exchange(sends, receives);
    return halo_;
  }

 private:
  void fill_halo(DType type, const Scalar& value) {
    const DType part = part_of(type);
    const std::array parts{to_bits(value, type, "halo"), is_complex(type) ? bits_of_real(part, value.imaginary) : 0};
    if (parts[0] == 0 && parts[1] == 0) return;
    const auto width = static_cast<size_t>(sinter::size_of(part));
    for (size_t i = 0; i * width < halo_.size(); ++i)
      std::memcpy(&halo_[i * width], &parts[is_complex(type) ? i % 2 : 0], width);
  }

  std::span<char> rows_in(std::string& bytes, int64_t first, int64_t count) const {
    return std::span(bytes).subspan(static_cast<size_t>(first * row_bytes_), static_cast<size_t>(count * row_bytes_));
  }

  /// A run ends where the rows leave its owner's top or bottom.
  std::vector<Run> runs_for(Rows block, const Blocks& blocks) const {
    std::vector<Run> runs;
    for (int64_t place = 0; place < 2 * depth_ && row_bytes_ > 0; ++place) {
      const int64_t row =
          row_within((place < depth_ ? block.first : block.end) + place - depth_, blocks.total(), border_);
      if (row < 0) continue;
      const int owner = blocks.owner(row);
      Run* last = runs.empty() ? nullptr : &runs.back();
      if (last != nullptr && last->owner == owner && last->rows.end == row &&
          last->place + last->rows.count() == place && row != blocks.of(owner).first + reach_) {
        ++last->rows.end;
      } else {
        runs.push_back({owner, {row, row + 1}, place});
      }
    }
    return runs;
  }

  const Link& link_;
  std::string &top_, &bottom_, &halo_;
  int64_t depth_, reach_;
  Border border_;
  int64_t row_bytes_;
};

}  // namespace
}  // namespace sinter::detail

namespace sinter::mpi {

detail::Handle World::add_halo(const detail::Handle& block, int64_t depth, Border border, detail::Scalar value) const {
  const detail::Term own = block;
  std::optional<detail::Exchange> exchange;
  const detail::Blocks blocks(link_->agree("halo", [&] {
    const int64_t rows = detail::row_count(own.shape(), "halo");
    if (depth < 0 || depth > max_elements) throw ShapeError(fmt::format("halo: the depth {} is out of range", depth));
    detail::check_shape(detail::with_rows(own.shape(), rows + 2 * depth), "halo");
    if (depth > 0) exchange.emplace(*link_, own, depth, border, value);
    return detail::Link::Terms{
        fmt::format("{}, {} deep, {}", describe_rows(own), depth, detail::border_names.at(static_cast<size_t>(border))),
        rows};
  }));
  if (!exchange) return block;
  if (blocks.total() == 0 && border != Border::constant)
    throw ShapeError("halo: only a constant border can extend an array with no rows");

  const detail::Term halo = detail::upload_to(detail::device_of(block), own.type(), exchange->run(blocks).data(),
                                              detail::with_rows(own.shape(), 2 * depth));
  // The next kernel reads the three parts where they lie.
  return detail::joined({halo.along(0, slice(depth)), block, halo.along(0, slice(depth, none))}, 0);
}

}  // namespace sinter::mpi
