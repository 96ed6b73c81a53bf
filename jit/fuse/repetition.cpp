#include "fuse/repetition.hpp"

#include "base/hash.hpp"

namespace sinter::jit {

using std::size_t;

void Trace::begin_operation(std::uint64_t what, size_t result) {
  last_touched_[result] = signatures_.size();
  signatures_.push_back(what);
}

void Trace::add_operand(size_t value) {
  const size_t now = signatures_.size() - 1;
  size_t& last = last_touched_.try_emplace(value, now).first->second;
  add_leaf(now - last);
  last = now;
}

void Trace::add_leaf(std::uint64_t what) { signatures_.back() = hash_combine(signatures_.back(), what); }

Repetition Trace::longest_repetition() const {
  constexpr int periods_tried = 48;
  const size_t size = signatures_.size();
  Repetition best;
  const auto covered = [](const Repetition& run) { return run.period * run.count; };
  // A run that is worth having covers one of these places.
  for (const size_t eighths : {4U, 2U, 6U, 1U, 3U, 5U, 7U}) {
    const size_t anchor = size * eighths / 8;
    if (anchor >= best.start && anchor < best.start + covered(best)) continue;
    int tried = 0;
    for (size_t period = 1; anchor + period < size && tried < periods_tried && 4 * covered(best) < 3 * size; ++period) {
      if (signatures_[anchor] != signatures_[anchor + period]) continue;
      ++tried;
      size_t begin = anchor;
      size_t end = anchor;
      while (begin > 0 && signatures_[begin - 1] == signatures_[begin - 1 + period]) --begin;
      while (end + period < size && signatures_[end] == signatures_[end + period]) ++end;
      const Repetition run{begin, period, (end - begin) / period + 1};
      if (run.count > 1 && covered(run) > covered(best) + best.period) best = run;
    }
  }
  return best;
}

}  // namespace sinter::jit
