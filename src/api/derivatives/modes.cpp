// Forward and reverse mode. Each records a trace again with its derivatives, so that they fuse like any other code.

#include <fmt/core.h>

#include <mutex>
#include <numeric>

#include "api/derivatives/checkpoints.hpp"
#include "api/derivatives/rules.hpp"
#include "base/containers.hpp"
#include "eval/pending.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace derivatives {
namespace {

/// Up to this many numbers, a gradient is taken forwards: that keeps nothing, and shares the work on the values.
constexpr int64_t max_forward_directions = 8;
/// A value that is made by no more ops than this is cheaper to make again than to keep, as draws are.
constexpr std::uint32_t short_recipe = 8;

Site site_of(const Trace& trace, Place place, const Handles& values) {
  const Trace::Entry& entry = trace.entries[place];
  Site site{*entry.op, entry.operand, entry.rule.get(), {}, values[place]};
  for (const Place operand : trace.operands_of(entry)) site.inputs.push_back(values[operand]);
  return site;
}

Handle finished(const Trace& trace, Place place, const Slope& slope) {
  const Trace::Entry& entry = trace.entries[place];
  return trace.with_checks(
      broadcast_to(slope.value ? slope.value : constant_node(*entry.context, entry.op->type, 0), entry.op->shape));
}

Handles results_of(const Trace& trace, const Handles& values) {
  Handles results;
  for (const Place place : trace.results) results.push_back(trace.with_checks(values[place]));
  return results;
}

/// One array for each of those entries, in their types and shapes.
Handles checked_slopes(const Trace& trace, std::span<const Place> places, const Handles& given, const char* caller,
                       const char* what) {
  if (given.size() != places.size())
    throw Error(fmt::format("{}: there are {} {}s, and there must be {}", caller, given.size(), what, places.size()));
  Handles slopes;
  for (const Place place : places) {
    const Op& op = *trace.entries[place].op;
    const Handle& slope = given[slopes.size()];
    if (slope->op.shape != op.shape)
      throw ShapeError(fmt::format("{}: {} {} has the shape {}, and must have {}", caller, what, slopes.size(),
                                   to_string(slope->op.shape), to_string(op.shape)));
    slopes.push_back(astype(slope, op.type));
  }
  return slopes;
}

/// The results; and for each direction, which has a tangent for each argument, theirs.
std::pair<Handles, std::vector<Handles>> push_forwards(const Trace& trace, const std::vector<Handles>& directions) {
  Handles values(trace.size());
  std::vector<std::vector<Slope>> tangents(directions.size(), std::vector<Slope>(trace.size()));
  std::vector<Slope> own;
  for (Place place = 0; place < trace.size(); ++place) {
    const Trace::Entry& entry = trace.entries[place];
    if (!entry.is_needed) continue;
    values[place] = trace.replay(place, values);
    if (place < trace.argument_count) {
      for (size_t way = 0; way < directions.size(); ++way) tangents[way][place].value = directions[way][place];
    } else if (entry.needs_derivative) {
      const Site site = site_of(trace, place, values);
      for (std::vector<Slope>& way : tangents) {
        own.clear();
        for (const Place operand : trace.operands_of(entry)) own.push_back(way[operand]);
        way[place] = tangent_of(site, own);
      }
    }
    for (const Place input : trace.inputs_of(entry)) {
      if (trace.entries[input].last_reader != place) continue;
      values[input] = nullptr;
      for (std::vector<Slope>& way : tangents) way[input] = {};
    }
  }
  std::vector<Handles> slopes(directions.size());
  for (size_t way = 0; way < directions.size(); ++way) {
    for (const Place place : trace.results) slopes[way].push_back(finished(trace, place, tangents[way][place]));
  }
  return {results_of(trace, values), std::move(slopes)};
}

/// While one lives, this thread starts no work unasked. That would store every value that a segment holds.
class Unflushed {
 public:
  Unflushed() : before_(std::exchange(lazy::modes().puts_off_work, true)) {}
  ~Unflushed() { lazy::modes().puts_off_work = before_; }
  Unflushed(const Unflushed&) = delete;
  Unflushed& operator=(const Unflushed&) = delete;

 private:
  bool before_;
};

void store_long_recipes(Handles arrays) {
  std::erase_if(arrays, [](const Handle& array) {
    return !array || array->symbol != 0 || array->depth <= short_recipe ||
           array->op.bytes() > array->context.target().max_buffer_bytes;
  });
  eval(lazy::addresses_of(arrays));
}

class Reverse {
 public:
  explicit Reverse(Trace trace) : trace_(std::move(trace)), starts_(choose_segments(trace_)), values_(trace_.size()) {}

  const Trace& trace() const { return trace_; }

  /// Returns the results. It keeps what crosses each cut, and for a first way back all of the last segment.
  Handles go_forwards() {
    for (size_t segment = 0; segment < starts_.size() - 1; ++segment) {
      replay(segment, values_);
      if (segment + 2 < starts_.size()) store_long_recipes(forget(segment, values_));
    }
    return results_of(trace_, values_);
  }

  /// If it is for the last time, each checkpoint is dropped once it is passed.
  Handles go_backwards(const Handles& seeds, bool is_last_time) {
    std::unique_lock lock(mutex_);
    Handles values = is_last_time ? std::exchange(values_, {}) : values_;
    if (!is_last_time) forget(starts_.size() - 2, values_);
    lock.unlock();
    std::vector<Slope> cotangents(trace_.size());
    for (size_t i = 0; i < seeds.size(); ++i) {
      Handle& total = cotangents[trace_.results[i]].value;
      if (trace_.entries[trace_.results[i]].is_active) total = sum_of(std::move(total), seeds[i]);
    }
    for (size_t segment = starts_.size() - 1; segment-- > 0;) {
      replay(segment, values);
      const std::span own = std::span(values).subspan(starts_[segment], starts_[segment + 1] - starts_[segment]);
      std::vector<int64_t> readers;
      for (const Handle& value : own) readers.push_back(value ? graph::count_references(*value) : 0);
      const std::vector<Place> reached = take_back(segment, values, cotangents);
      // What the derivatives read is stored first. The way there and the way back are then a plain loop each.
      Handles read;
      for (size_t i = 0; i < own.size() && starts_.size() > 2; ++i) {
        if (own[i] && graph::count_references(*own[i]) > readers[i]) read.push_back(own[i]);
      }
      std::fill(own.begin(), own.end(), nullptr);
      store_long_recipes(std::move(read));
      Handles crossing;
      for (const Place place : reached) crossing.push_back(cotangents[place].value);
      if (segment > 0) store_long_recipes(std::move(crossing));
    }
    Handles gradients;
    for (Place place = 0; place < trace_.argument_count; ++place)
      gradients.push_back(finished(trace_, place, cotangents[place]));
    return gradients;
  }

 private:
  /// A value that is kept already serves as it is.
  void replay(size_t segment, Handles& values) const {
    const Unflushed unflushed;
    for (Place place = starts_[segment]; place < starts_[segment + 1]; ++place) {
      const Trace::Entry& entry = trace_.entries[place];
      if (!entry.is_needed || values[place]) continue;
      values[place] = trace_.replay(place, values);
    }
  }

  /// Drops the values that no later segment reads, and returns the others.
  Handles forget(size_t segment, Handles& values) const {
    Handles kept;
    for (Place place = starts_[segment]; place < starts_[segment + 1]; ++place) {
      if (trace_.entries[place].last_reader < starts_[segment + 1]) values[place] = nullptr;
      if (values[place]) kept.push_back(values[place]);
    }
    return kept;
  }

  /// Returns the earlier places whose cotangents it has added to.
  std::vector<Place> take_back(size_t segment, const Handles& values, std::vector<Slope>& cotangents) const {
    const Unflushed unflushed;
    std::vector<Place> reached;
    std::vector<Slope*> totals;
    for (Place place = starts_[segment + 1]; place-- > std::max<size_t>(starts_[segment], trace_.argument_count);) {
      const Slope own = std::exchange(cotangents[place], {});
      if (!own.value) continue;
      totals.clear();
      for (const Place operand : trace_.operands_of(trace_.entries[place])) {
        totals.push_back(trace_.entries[operand].is_active ? &cotangents[operand] : nullptr);
        if (operand < starts_[segment]) reached.push_back(operand);
      }
      add_cotangents(site_of(trace_, place, values), own, totals);
    }
    std::sort(reached.begin(), reached.end());
    reached.erase(std::unique(reached.begin(), reached.end()), reached.end());
    return reached;
  }

  Trace trace_;
  std::vector<Place> starts_;
  Handles values_;
  std::mutex mutex_;
};

/// With a direction for each element of each argument.
ValuesAndSlopes gradients_forwards(const Trace& trace, bool needs_value) {
  const std::span arguments = std::span(trace.entries).first(trace.argument_count);
  std::vector<Handles> directions;
  for (size_t argument = 0; argument < arguments.size(); ++argument) {
    const Term given = arguments[argument].given;
    for (int64_t element = 0; element < given.size(); ++element)
      directions.emplace_back(arguments.size())[argument] =
          given.size() == 1 ? constant_node(given.context(), given.type(), bits_of_real(given.type(), 1))
                            : Handle((Term(positions(given.context(), given.shape())) == element).as(given.type()));
  }
  const auto [values, slopes] = push_forwards(trace, directions);
  Handles gradients;
  auto direction = slopes.begin();
  for (const Trace::Entry& argument : arguments) {
    Handles elements;
    for (int64_t element = 0; element < argument.op->size(); ++element)
      elements.push_back(reshape(astype((*direction++)[0], argument.op->type), {1}));
    gradients.push_back(elements.empty()
                            ? argument.given
                            : reshape(elements.size() == 1 ? elements[0] : concat(elements, 0), argument.op->shape));
  }
  // These few numbers share all their work, so they are started together, however they are then read.
  Handles together = gradients;
  if (needs_value) together.push_back(values[0]);
  if (together.size() > 1 && !is_differentiating()) store_long_recipes(std::move(together));
  return {values, std::move(gradients)};
}

}  // namespace
}  // namespace derivatives

using derivatives::Place, derivatives::Trace, derivatives::checked_slopes, derivatives::push_forwards,
    derivatives::gradients_forwards;

ValuesAndSlopes jvp(const Differentiable& function, Handles arguments, const Handles& tangents) {
  const Trace trace(function, std::move(arguments), "jvp");
  std::vector<Place> places(trace.argument_count);
  std::iota(places.begin(), places.end(), 0);
  auto [values, slopes] = push_forwards(trace, {checked_slopes(trace, places, tangents, "jvp", "tangent")});
  return {std::move(values), std::move(slopes[0])};
}

std::pair<Handles, Differentiable> vjp(const Differentiable& function, Handles arguments) {
  const auto reverse = std::make_shared<derivatives::Reverse>(Trace(function, std::move(arguments), "vjp"));
  return {reverse->go_forwards(), [reverse](const Handles& seeds) {
            return reverse->go_backwards(
                checked_slopes(reverse->trace(), reverse->trace().results, seeds, "vjp", "cotangent"), false);
          }};
}

ValuesAndSlopes value_and_grad(const Differentiable& function, Handles arguments, bool needs_value) {
  int64_t directions = 0;
  for (const Handle& argument : arguments) directions += argument->op.size();
  Trace trace(function, std::move(arguments), "grad");
  if (trace.results.empty()) throw Error("grad: the function gives nothing");
  const Trace::Entry& result = trace.entries[trace.results[0]];
  if (result.op->size() != 1 || !is_inexact(result.op->type)) {
    throw ShapeError(
        fmt::format("grad: the function gives {} of shape {}, and must give one float: take a sum, or use vjp",
                    name_of(result.op->type), to_string(result.op->shape)));
  }
  if (directions <= derivatives::max_forward_directions) return gradients_forwards(trace, needs_value);
  const Handle one = constant_node(*result.context, result.op->type, bits_of_real(result.op->type, 1));
  derivatives::Reverse reverse(std::move(trace));
  Handles values = reverse.go_forwards();
  return {std::move(values), reverse.go_backwards({one}, true)};
}

}  // namespace sinter::detail
