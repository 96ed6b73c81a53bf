#include "transform/gather.hpp"

#include <cstdlib>

#include "base/containers.hpp"
#include "ir/tape.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// Computes indices as values, since one of their variables is a value.
class IndexAsValue {
 public:
  IndexAsValue(Builder& builder, const Var& coordinate, Expr place, DType type)
      : builder_(builder), coordinate_(coordinate), type_(type), place_(builder.cast(place, type)) {}

  /// The terms that vary with the coordinate.
  Index moving_part(const Index& index) const {
    Index part;
    for (const Index::Summand& term : index.terms()) {
      if (term.atom->vars.has(coordinate_)) part = part + Index(term);
    }
    return part;
  }

  Expr operator()(const Index& index) const {
    const Index moving = moving_part(index);
    // As positions, sizes reach the kernel as arguments.
    Expr total = moving.is_constant() || moving != index ? builder_.position(type_, index - moving) : nullptr;
    for (const auto& [factor, atom] : moving.terms()) {
      Expr term = value_of(*atom);
      if (factor != 1) term = builder_.apply(Opcode::multiply, {term, builder_.position(type_, factor)});
      total = total != nullptr ? builder_.apply(Opcode::add, {total, term}) : term;
    }
    return total;
  }

 private:
  Expr value_of(const Atom& atom) const {
    static constexpr Opcode operations[] = {Opcode::positive, Opcode::floor_divide, Opcode::remainder, Opcode::minimum,
                                            Opcode::maximum};
    if (atom.kind == Atom::Kind::var) return place_;
    return builder_.apply(operations[static_cast<size_t>(atom.kind)], {(*this)(atom.left), (*this)(atom.right)});
  }

  Builder& builder_;
  Var coordinate_;
  DType type_;
  Expr place_;
};

/// Whether 32 bits hold each term of the index, and of those within it, with room for their sums.
bool fits_int(const Index& index) {
  constexpr int64_t limit = INT32_MAX / 2;
  return index.range().within(-limit, limit) && all_of(index.terms(), [](const Index::Summand& term) {
           return Index(term).range().within(-limit, limit) && fits_int(term.atom->left) && fits_int(term.atom->right);
         });
}

}  // namespace

Expr read_at(Builder& builder, Expr source, const Var& coordinate, Expr place) {
  // As an unsigned number, a negative place is too large, so one test clamps both ends.
  const DType bits = detail::unsigned_of_size(size_of(place->type));
  place = builder.apply(Opcode::minimum, {builder.cast(place, bits), builder.position(bits, coordinate.range.high)});

  return builder.rewrite({source}, [&](Expr old, ExprNode& node) {
    if (!old->free.has(coordinate)) return old;
    if (node.indices.empty() || !node.indices[0].uses(coordinate)) return builder.make(std::move(node));
    const Index index = node.indices[0];
    const IndexAsValue compute(builder, coordinate, place, fits_int(index) ? DType::i32 : DType::i64);
    if (node.is<forms::Position>()) return builder.cast(compute(index), node.type);
    if (node.is<forms::Negative>()) {
      // With its bound in the text, the two tests of one plane become one.
      const int64_t stride = index.stride(coordinate);
      const Index rest = index - Index(coordinate) * stride;
      if (coordinate.extent() > tuning::max_planes || std::abs(stride) != 1 || !rest.is_constant())
        return builder.apply(Opcode::less, {compute(index), compute(0)});
      Expr bound = builder.constant(bits, static_cast<Bits>(-stride * rest.constant()));
      return builder.apply(stride > 0 ? Opcode::less : Opcode::greater, {place, bound});
    }
    require(node.is<forms::Load, forms::Gather>(), "a gather reads what cannot be computed at its place");

    const Index moving = compute.moving_part(index);
    const int64_t least = moving.range().low;
    Expr offset = compute(moving - least);
    if (node.is<forms::Gather>()) {
      const DType type = std::max(offset->type, node.operands[0]->type);
      offset = builder.apply(Opcode::add, {builder.cast(offset, type), builder.cast(node.operands[0], type)});
    }
    node.form = forms::Gather{{node.memory()}};
    node.operands = {offset};
    node.indices = {index - moving + least};
    return builder.make(std::move(node));
  })[0];
}

}  // namespace sinter::jit
