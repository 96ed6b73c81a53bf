#pragma once

// A tape's operations: its nodes but for numbers and stored data, which each step may make anew or share.

#include <vector>

#include "ir/tape.hpp"
#include "loops/repetition.hpp"

namespace sinter::jit {

class Operations {
 public:
  /// The position of a node that is no operation.
  static constexpr size_t nowhere = SIZE_MAX;

  explicit Operations(const Tape& tape);

  const Tape& tape() const { return tape_; }
  size_t size() const { return entries_.size(); }
  NodeId id(size_t position) const { return entries_[position].id; }
  const TapeNode& operator[](size_t position) const { return tape_[id(position)]; }
  size_t position_of(NodeId id) const { return positions_[id]; }
  /// The position of its last reader; past the end for an output.
  size_t last_read(size_t position) const { return entries_[position].last_read; }
  /// Whether two differ in no more than their operands and their starts.
  bool are_alike(size_t a, size_t b) const { return entries_[a].kind == entries_[b].kind; }

  std::vector<Repetition> repetitions() const;

 private:
  struct Entry {
    NodeId id;
    size_t kind, last_read;
  };

  const Tape& tape_;
  std::vector<Entry> entries_;
  std::vector<size_t> positions_;
};

}  // namespace sinter::jit
