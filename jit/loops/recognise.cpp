#include "loops/recognise.hpp"

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "fuse/costs.hpp"
#include "fuse/loops.hpp"
#include "loops/lower_step.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

class Recogniser {
 public:
  Recogniser(const Operations& operations, const Target& target) : operations_(operations), target_(target) {}

  std::map<size_t, FoundLoop> run() {
    for (const Repetition& run : operations_.repetitions()) {
      // Its first step reads other operands than the rest do, and so is seldom counted.
      if (run.count + 2 >= tuning::min_rolled_steps && run.length() + 2 * run.period >= tuning::min_rolled_operations)
        scan(run);
    }
    return std::move(loops_);
  }

 private:
  /// One repetition may be several loops, as when a start moves on and then returns.
  void scan(const Repetition& run) {
    for (size_t model = run.start; model + 2 * run.period <= run.end();) {
      const auto after = loops_.upper_bound(model);
      const size_t begin = after == loops_.begin() ? 0 : std::prev(after)->second.operations.end();
      const size_t limit = after == loops_.end() ? operations_.size() : after->first;
      const std::optional<Pattern> pattern = begin <= model && model + 2 * run.period <= limit
                                                 ? Pattern::of(operations_, model, run.period)
                                                 : std::nullopt;
      if (!pattern) {
        model = std::max(begin, model + run.period);
        continue;
      }
      const size_t end = pattern->end_of_run(limit);
      for (const Repetition& loop : pattern->loops(begin, end)) take(*pattern, loop);
      model = end - run.period;
    }
  }

  /// The first step may read one array as two, and the last may leave one that is no state.
  void take(const Pattern& pattern, const Repetition& whole) {
    for (const auto& [head, tail] : {std::pair<size_t, size_t>(0, 0), {1, 0}, {0, 1}}) {
      const Repetition loop{whole.start + head * whole.period, whole.period, whole.count - head - tail};
      std::optional<FoundStep> found = extract_step(operations_, pattern, loop);
      std::optional<Op> op = found ? lower_step(found->step, target_) : std::nullopt;
      if (!op) continue;
      if (is_better_rolled(*op)) loops_.emplace(loop.start, FoundLoop{loop, std::move(*found), std::move(*op)});
      return;
    }
  }

  /// Written out, a few writes fuse with their neighbours, and a short element-wise loop can be a stage of a sliding
  /// window.
  bool is_better_rolled(const Op& loop) {
    const LoopBody& body = body_of(loop);
    if (body.is_recurrence()) return body.step.extent() > tuning::max_fused_writes;
    const bool is_element_wise = body.variables.size() == body.elements.size();
    if (!is_element_wise || instructions_of(loop) > tuning::max_pipeline_text(target_)) return true;
    if (!has_stages_)
      has_stages_ = any_of(estimate(operations_.tape(), target_), [](const Estimate& each) { return each.shared; });
    return !*has_stages_;
  }

  const Operations& operations_;
  const Target& target_;
  std::map<size_t, FoundLoop> loops_;
  std::optional<bool> has_stages_;
};

}  // namespace

std::map<size_t, FoundLoop> recognise_loops(const Operations& operations, const Target& target) {
  return Recogniser(operations, target).run();
}

}  // namespace sinter::jit
