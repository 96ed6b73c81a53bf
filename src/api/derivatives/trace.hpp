#pragma once

// The ops that a function has recorded, without their values. The graph itself will not do, since it forgets how a
// value was made once that is evaluated.

#include <unordered_map>

#include "api/derivatives/marks.hpp"
#include "sinter/derivatives.hpp"

namespace sinter::detail::derivatives {

using Place = std::uint32_t;

class Trace {
 public:
  struct Entry {
    struct Release {
      void operator()(const graph::SharedOp* shared) const { shared->release(); }
    };

    std::unique_ptr<const graph::SharedOp, Release> op;
    uint64_t operand = 0;
    runtime::Context* context = nullptr;
    /// Of an argument, or of an array that was not made of others within the function.
    Handle given{};
    /// If any, the first input is the value, and the others are the rule's operands.
    std::shared_ptr<const Derivative> rule{};
    Place first_input = 0, input_count = 0;
    /// Whether it is a float to which an argument leads; and whether the results need its value, or also its
    /// derivative.
    bool is_active = false, is_needed = false, needs_derivative = false;
    /// The last entry that reads it. That of a result lies past the end.
    Place last_reader = 0;
  };

  /// Calls the function. Its arguments are the first entries.
  Trace(const Differentiable& function, Handles arguments, const char* caller);

  std::span<const Place> inputs_of(const Entry& entry) const {
    return std::span(inputs_).subspan(entry.first_input, entry.input_count);
  }
  /// Those through which a derivative flows.
  std::span<const Place> operands_of(const Entry& entry) const { return inputs_of(entry).subspan(entry.rule ? 1 : 0); }
  Place size() const { return static_cast<Place>(entries.size()); }

  /// Records an entry again, of its inputs' values.
  Handle replay(Place place, const Handles& values) const;
  /// Whatever is made for the results must report their bad indices and matrices.
  Handle with_checks(Handle array) const;

  std::vector<Entry> entries;
  size_t argument_count;
  std::vector<Place> results;

 private:
  friend class Tracer;

  /// Single numbers that each step of a loop works out anew are worked out once, and so are their derivatives.
  void share_invariants();
  void find_needs();

  std::vector<Place> inputs_;
  graph::Checks checks_;
};

/// While one lives, functions mark their results. With a trace, it adds each node that the thread records to that.
class Tracer final : public lazy::Observer {
 public:
  explicit Tracer(Trace* trace = nullptr);
  ~Tracer() override;
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// The innermost.
  static Tracer* open() { return static_cast<Tracer*>(lazy::modes().observer); }

  void see(const Handle& node) override;
  /// Has the node, which is a copy of `value`, stand for that under the rule.
  void mark(const Handle& node, const Handles& value_and_operands, const std::shared_ptr<const Derivative>& rule);
  bool is_active(const Handle& node) const;
  /// One that has not been seen becomes a constant.
  Place place_of(const Handle& node);
  /// The entry for a node that stands for `given`.
  Trace::Entry& add(const Handle& node, Handle given);

 private:
  struct Known {
    uint64_t sequence;
    Place place;
  };

  const Known* find(const Handle& node) const;
  void add_made(const Handle& node, std::span<const Handle> inputs, std::shared_ptr<const Derivative> rule);

  Trace* trace_;
  Tracer* outer_;
  /// A node's address may serve another once it dies.
  std::unordered_map<const graph::Node*, Known> known_;
};

inline bool is_real_float(DType type) { return is_inexact(type) && !is_complex(type); }

}  // namespace sinter::detail::derivatives
