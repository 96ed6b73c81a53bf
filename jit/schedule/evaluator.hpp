#pragma once

// Turns expressions into statements. A schedule opens loops and binds variables; the evaluator writes each value
// once, as early as its variables allow, and runs loops over the same axis as one.

#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "emit/access.hpp"
#include "emit/indices.hpp"
#include "emit/writer.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

/// The text of a group's number. Unlike `get_group_id`, it counts on where work is split into several launches.
std::string group_id(int64_t group_size);

class Evaluator {
 public:
  Evaluator(Builder& builder, Writer& writer, bool specialise)
      : builder_(builder), writer_(writer), indices_(writer, specialise), access_(writer, indices_) {}

  Builder& builder() { return builder_; }
  Writer& writer() { return writer_; }
  IndexWriter& indices() { return indices_; }
  AccessWriter& access() { return access_; }
  const Target& target() const { return writer_.target(); }

  /// Roughly, the instructions that an item runs for what has been written.
  double work() const { return work_; }

  /// A new variable with the value of OpenCL C text.
  Var input(const std::string& text, Range range);
  /// The item's place in its group, through which expressions can `exchange` values.
  Var local_id(int64_t group_size);
  /// A variable that stands for the lanes of a vector of this width.
  Var lanes(int64_t width);
  /// These hold until the enclosing block or scope ends.
  void bind(const Var& var, const Value& value);
  void bind(const Var& var, const Index& index) { bind(var, indices_.offset(index)); }
  void provide(Expr expr, const Value& value) { scopes_.back().values.insert_or_assign(expr, value); }

  void scope(const std::function<void()>& body);
  void block(const std::string& header, const std::function<void()>& body);
  void loop(const Axis& axis, const std::function<void()>& body);
  void when(Expr condition, const std::function<void()>& body);

  /// Writes all that `roots` need and that the variables bound so far allow.
  void hoist(const Exprs& roots);
  Value value(Expr expr);
  /// Computes all the values before it writes any, so a kernel may work in place. The stores stand for `lanes`
  /// elements, which they need not show: an addition of the same value at the same place is still made once for each.
  void store(const Stores& stores, int lanes = 1, bool past_caches = false);

 private:
  struct Scope {
    std::unordered_map<Expr, Value> values;
    std::vector<Var> vars;
  };

  const Value* find(Expr expr) const;
  Type type_of(Expr expr) const;
  Value compute(Expr expr);
  void run_loops(const Exprs& loops);
  void leave_if_settled(const Var& step, const Exprs& carried, const Exprs& next);
  Var as_index(const Value& offset, const Memory* memory);
  Value from_other_lane(Expr expr);
  void store_one(const Store& store, int lanes, bool past_caches);
  void store_aligned_vector(const Stores& elements);

  Builder& builder_;
  Writer& writer_;
  IndexWriter indices_;
  AccessWriter access_;
  std::vector<Scope> scopes_{1};
  std::map<int64_t, Var> lanes_;
  std::optional<Var> local_id_;
  double work_ = 0, trips_ = 1;  // of the loops that are open
  std::string pragma_;           // for the next loop
  /// Two arrays for each type are used in turn, so that an exchange needs one barrier.
  std::map<DType, std::pair<const Memory*, int64_t>> shuffle_buffers_;
};

}  // namespace sinter::jit
