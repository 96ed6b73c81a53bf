#include "loops/repetition.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/hash.hpp"

namespace sinter::jit {

using std::size_t;

void Trace::begin_operation(std::uint64_t what, size_t result) {
  last_touched_[result] = signatures_.size();
  signatures_.push_back(what);
}

void Trace::add_operand(size_t value) {
  const size_t now = signatures_.size() - 1;
  size_t& last = last_touched_[value];
  add_leaf(last == never ? 0 : now - last);
  last = now;
}

void Trace::add_leaf(std::uint64_t what) { signatures_.back() = hash_combine(signatures_.back(), what); }

std::vector<Repetition> Trace::repetitions() const {
  // A step has some operation that it repeats less often than this.
  constexpr int periods_tried = 8;
  const size_t size = signatures_.size();
  std::vector<size_t> next_equal(size);
  std::unordered_map<std::uint64_t, size_t> met;
  for (size_t i = size; i-- > 0;) next_equal[i] = std::exchange(met.try_emplace(signatures_[i], size).first->second, i);

  std::vector<Repetition> runs;
  std::vector<size_t> ends(size);  // by period: where its last run ended
  for (size_t anchor = 0; anchor < size; ++anchor) {
    size_t shorter = size;  // a period whose run goes on from here
    size_t other = next_equal[anchor];
    for (int tried = 0; tried < periods_tried && other < size; ++tried, other = next_equal[other]) {
      const size_t period = other - anchor;
      if (period % shorter == 0 && other < ends[shorter]) continue;
      if (other >= ends[period]) {
        size_t begin = anchor;
        size_t end = other;
        while (begin > 0 && signatures_[begin - 1] == signatures_[begin - 1 + period]) --begin;
        while (end < size && signatures_[end] == signatures_[end - period]) ++end;
        ends[period] = end;
        if (end - begin >= 2 * period) runs.push_back({begin, period, (end - begin) / period});
      }
      if (shorter == size || ends[period] > ends[shorter]) shorter = period;
    }
  }
  std::stable_sort(runs.begin(), runs.end(), [](const Repetition& a, const Repetition& b) {
    return (a.count - 1) * a.period > (b.count - 1) * b.period;
  });
  return runs;
}

}  // namespace sinter::jit
