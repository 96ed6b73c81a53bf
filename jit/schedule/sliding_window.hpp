#pragma once

// What the two schedules of a pipeline share. Its stages are laid into one frame, which is cut into tiles.
// A tile is walked along its outermost axis with offsets, and each stage keeps only the rows that are still to be read.

#include <optional>
#include <vector>

#include "fuse/reads.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

struct StageRead {
  Expr expr;
  size_t source;
  std::vector<Offset> offsets;  // by axis

  bool fixed() const;
};

struct SlidingWindow {
  explicit SlidingWindow(const KernelIR& pipeline);

  /// The stage's stores and value with `at` for its coordinates, which may lie beyond its
  /// ends. `read` replaces each read of another stage, given that read's coordinates.
  Stage place(size_t index, const Coordinates& at,
              const std::function<Expr(const StageRead&, const Coordinates&)>& read) const;

  bool wraps(size_t axis) const { return ((ir.periodic_axes >> axis) & 1) != 0; }

  const KernelIR& ir;
  size_t lane_axis;
  /// The axis that is walked along, and one between it and the lanes. Any other is a batch.
  std::optional<size_t> walk_axis, middle_axis;
  /// The extents that cover all that is stored.
  Shape frame;
  std::vector<std::vector<StageRead>> reads;  // by stage
  /// By stage and axis: how far before and after a tile the stage is needed.
  std::vector<std::vector<Range>> needed;
  /// By stage and axis: the offset at which its readers are centred, from the point of a stage that nothing reads.
  std::vector<std::vector<int64_t>> centre;
};

}  // namespace sinter::jit
