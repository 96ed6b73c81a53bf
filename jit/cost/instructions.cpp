#include "cost/instructions.hpp"

#include "base/containers.hpp"
#include "base/operations.hpp"
#include "base/user_function.hpp"
#include "ir/loop_body.hpp"

namespace sinter::jit {
namespace {

int64_t of_map(const ops::Map& map) { return map.function != nullptr ? map.function->cost() : info(map.opcode).cost; }
/// A quarter of a Philox block's ten rounds; and for a normal, half of a logarithm, a root and a sine with its cosine.
int64_t of_draw(DType type) { return is_float(type) ? 48 : 16; }
/// The clamp, the address and the load.
constexpr int64_t of_gather = 4;

}  // namespace

int64_t instructions_of(const Op& op) {
  if (op.is<ops::Map>()) return of_map(op.as<ops::Map>());
  if (op.is<ops::Draw>()) return of_draw(op.type);
  if (op.is<ops::Gather>()) return of_gather;
  if (const auto* loop = op.get_if<ops::Loop>())
    return loop->body->step.extent() * static_cast<int64_t>(work(loop->body->roots()));
  return op.is_number() || op.only_moves_indices() ? 0 : 1;
}

int64_t instructions_of(Expr expr) {
  if (expr->is<forms::Apply>()) return of_map(expr->as<forms::Apply>());
  if (expr->is<forms::Draw>()) return of_draw(expr->type);
  if (expr->is<forms::Gather>()) return of_gather;
  if (expr->is<forms::Reduction>()) return 2 * std::ssize(expr->operands);
  return expr->is<forms::Load, forms::StageRead, forms::Position, forms::Negative>() ? 1 : 0;
}

int64_t text_size(const Exprs& roots) {
  int64_t total = 0;
  for (Expr expr : reachable(roots)) total += instructions_of(expr);
  return total;
}

double work(const Exprs& roots) {
  const Exprs all = reachable(roots);
  std::vector<Axis> axes;
  for (Expr expr : all) {
    for (const Axis& axis : expr->axes) add_once(axes, axis);
  }
  double total = 0;
  for (Expr expr : all) {
    auto repeated = static_cast<double>(instructions_of(expr));
    for (const Axis& axis : axes) {
      if (expr->free.has(axis.var) || contains(expr->axes, axis)) repeated *= static_cast<double>(axis.trips());
    }
    total += repeated;
  }
  return total;
}

}  // namespace sinter::jit
