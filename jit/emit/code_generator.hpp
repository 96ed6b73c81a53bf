#pragma once

// Turns expressions into statements. It writes each value once, as early as it is asked to and its variables allow,
// and runs loops over the same axis as one.

#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "emit/access.hpp"
#include "emit/indices.hpp"
#include "emit/writer.hpp"
#include "ir/schedule.hpp"

namespace sinter::jit {

class CodeGenerator {
 public:
  CodeGenerator(Builder& builder, Writer& writer, const Schedule& schedule)
      : builder_(builder),
        writer_(writer),
        item_(schedule.item),
        divides_in_batches_(schedule.divides_in_batches && writer.target().has_ptx),
        indices_(writer, schedule.is_specialised, schedule.has_slices),
        access_(writer, indices_) {}

  IndexWriter& indices() { return indices_; }
  AccessWriter& access() { return access_; }

  /// Roughly, the instructions that an item runs for what has been written.
  void count_work(double instructions) { work_ += trips_ * instructions; }
  double work() const { return work_; }

  /// It holds until the enclosing block ends.
  void bind(const Var& var, const Value& value);

  /// The variables that pass from step to step, the expressions that read them, and their next values.
  struct State {
    std::vector<Value> variables;
    Exprs carried, next;
  };
  void loop(const Axis& axis, const State& state, const std::function<void()>& body, const std::string& pragma = "");
  void block(const std::string& header, const std::function<void()>& body);
  void when(Expr condition, const std::function<void()>& body);

  /// Writes all that `roots` need and that the variables bound so far allow.
  void compute(const Exprs& roots);
  Value value(Expr expr);
  Type type_of(Expr expr) const;
  /// The stores stand for `lanes` elements, which they need not show: an addition of the same value at the same place
  /// is still made once for each.
  void store(const Stores& stores, int lanes = 1, bool past_caches = false);

 private:
  struct Scope {
    std::unordered_map<Expr, Value> values;
    std::vector<Var> vars;
  };

  const Target& target() const { return writer_.target(); }
  void scope(const std::function<void()>& body);
  void provide(Expr expr, const Value& value) { scopes_.back().values.insert_or_assign(expr, value); }
  const Value* find(Expr expr) const;
  Value print(Expr expr);
  /// Up to four, side by side.
  void divide(const Exprs& quotients);
  void run_loops(const Exprs& loops);
  void leave_if_settled(const Var& step, const State& state);
  Var input(const std::string& text, Range range);
  Var as_index(const Value& offset, const Memory* memory);
  Value from_other_lane(Expr expr);
  void store_one(const Store& store, int lanes, bool past_caches);
  void add_to_total(const Store& store, int lanes);
  void store_aligned_vector(const Stores& elements);

  Builder& builder_;
  Writer& writer_;
  Var item_;
  bool divides_in_batches_;
  IndexWriter indices_;
  AccessWriter access_;
  std::vector<Scope> scopes_{1};
  double work_ = 0, trips_ = 1;  // of the loops that are open
  /// Two arrays for each type are used in turn, so that a shuffle needs one barrier.
  std::map<DType, std::pair<const Memory*, int64_t>> shuffle_buffers_;
};

}  // namespace sinter::jit
