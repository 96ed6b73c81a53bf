#pragma once

// Finds loads that run across the lanes, as one of `a + transpose(b)` must. A tile turns them round.

#include <optional>

#include "base/target.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

struct Transposition {
  /// The lanes run along `across`, and the loads along `down`.
  Var across, down;
  Exprs loads;
  /// Of a square tile.
  int64_t side;
};

/// The stage's loads that a tile of these two axes would serve, if there are any.
std::optional<Transposition> find_transposition(const Stage& stage, const Var& across, const Var& down,
                                                const Target& target);

/// Whether a load steps by one element along `along`, and by many along `other`.
bool runs_along(Expr load, const Var& along, const Var& other);

/// The tiles of a kernel whose lanes run along its domain. They span another axis of that, or else the one axis of
/// all its reductions, if a tile holds it.
std::optional<Transposition> find_tiles(const KernelIR& ir, const Target& target);

}  // namespace sinter::jit
