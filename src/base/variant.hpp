#pragma once

#include <utility>
#include <variant>

namespace sinter {

/// A `std::variant` that is short to ask.
template <class... Kinds>
class Variant {
 public:
  Variant() = default;
  template <class Kind>
  requires(std::is_same_v<Kind, Kinds> || ...) Variant(Kind kind) : value_(std::move(kind)) {}

  template <class... Some>
  bool is() const {
    return (std::holds_alternative<Some>(value_) || ...);
  }
  template <class Kind>
  const Kind& as() const {
    return std::get<Kind>(value_);
  }
  template <class Kind>
  Kind& as() {
    return std::get<Kind>(value_);
  }
  /// Null if it is of another kind.
  template <class Kind>
  const Kind* get_if() const {
    return std::get_if<Kind>(&value_);
  }
  std::size_t index() const { return value_.index(); }

  /// Calls the one of `cases` that takes its kind.
  template <class... Cases>
  decltype(auto) match(Cases... cases) const {
    struct All : Cases... {
      using Cases::operator()...;
    };
    return std::visit(All{cases...}, value_);
  }

  friend bool operator==(const Variant&, const Variant&) = default;

 private:
  std::variant<Kinds...> value_;
};

}  // namespace sinter
