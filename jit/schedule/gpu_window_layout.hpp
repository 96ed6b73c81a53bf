#pragma once

// Where a GPU pipeline keeps each stage. An item owns four columns of a tile and walks down its rows. It holds
// its own columns' last rows in registers, and gets its neighbours' through local memory, one row late, so that one
// barrier a row serves all stages.

#include <compare>
#include <map>
#include <set>

#include "base/target.hpp"
#include "schedule/sliding_window.hpp"

namespace sinter::jit {

inline constexpr int64_t window_lanes = 4;

/// One column of a stage, as an item sees it: its own if both distances are 0.
struct Column {
  size_t stage;
  int64_t items_down, items_right;
  int64_t lane;

  bool is_own() const { return items_down == 0 && items_right == 0; }
  friend auto operator<=>(const Column&, const Column&) = default;
};

struct GpuWindowLayout {
  /// How a tile lies along an axis that items share.
  struct Span {
    int64_t items = 1;
    int64_t before = 0;  // of halo
    int64_t useful = 1;
  };

  GpuWindowLayout(const SlidingWindow& walked, const Target& target);

  Column column_of(size_t reader, const StageRead& read, int64_t lane) const;
  /// How many rows before the reader's the source computed what is read.
  int64_t age_of(size_t reader, const StageRead& read) const;
  int64_t group_size() const { return across.items * down.items; }

  const SlidingWindow& window;
  Span across, down;
  /// By stage: the row that it computes, ahead of the walk's own.
  std::vector<int64_t> skew;
  /// Where the walk starts, so that every stage has its first row in time.
  int64_t first_row = 0;
  /// The greatest age at which each column is read.
  std::map<Column, int64_t> oldest;
  /// The stages and lanes that neighbours read.
  std::set<std::pair<size_t, int64_t>> posted;
  /// Stages that are read through a clamp keep this many whole rows in local memory.
  std::map<size_t, int64_t> line_buffer_rows;

  int64_t registers = 0;
  int64_t local_bytes = 0;

 private:
  Range walk_offsets(const StageRead& read) const;
  int64_t distance(size_t reader, const StageRead& read, size_t axis) const;
  void fit_halo(Span& span, size_t axis, int64_t per_item) const;
  void choose_skews();
};

}  // namespace sinter::jit
