// The standard normal's distribution function, and its inverse.

#include <cmath>
#include <numbers>

#include "api/derivatives/marks.hpp"
#include "sinter/random.hpp"

namespace sinter::detail {
namespace {

/// The highest power comes first.
struct Rational {
  std::array<double, 8> above, below;
};

/// For the middle, the tails, and the far tails: M. J. Wichura, algorithm AS 241, Applied Statistics 37 (1988).
constexpr std::array<Rational, 3> pieces{
    {{{2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987, 13731.69376550946,
       1971.5909503065513, 133.14166789178438, 3.3871328727963665},
      {5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597, 5394.196021424751,
       687.1870074920579, 42.31333070160091, 1.0}},
     {{0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684, 3.6478483247632045,
       5.769497221460691, 4.630337846156546, 1.4234371107496835},
      {1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008, 0.6897673349851,
       1.6763848301838038, 2.053191626637759, 1.0}},
     {{2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124, 0.29656057182850487,
       1.7848265399172913, 5.463784911164114, 6.657904643501103},
      {2.0442631033899397e-15, 1.421511758316446e-07, 1.8463183175100548e-05, 0.0007868691311456133,
       0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1.0}}}};

}  // namespace

Handle normal_cdf(Handle x) { return 0.5 * Term(map(Opcode::erfc, Term(std::move(x)) * (-std::numbers::sqrt2 / 2))); }

Handle normal_quantile(Handle probabilities) {
  const Term p = std::move(probabilities);
  // Constants are a part of the kernel's text. As arguments, these would soon be too many.
  const auto constant = [&](double value) -> Term {
    return constant_node(p.context(), p.type(), bits_of_real(p.type(), value));
  };
  const Term centred = p - constant(0.5), tail = minimum(p, 1 - p), depth = sqrt(-log(tail));
  const Term is_middle = abs(centred) <= constant(0.425), is_far = depth > 5;
  const Term x = choose(is_middle, constant(0.180625) - centred * centred, depth - choose(is_far, 5, constant(1.6)));
  const auto polynomial = [&](std::array<double, 8> Rational::*which) {
    Handle total;
    for (size_t i = 0; i < 8; ++i) {
      const auto of_piece = [&](size_t piece) { return constant((pieces[piece].*which)[i]); };
      const Term coefficient = choose(is_middle, of_piece(0), choose(is_far, of_piece(2), of_piece(1)));
      total = total ? map(Opcode::fma, total, x, coefficient) : Handle(coefficient);
    }
    return Term(total);
  };
  const Term size = polynomial(&Rational::above) / polynomial(&Rational::below);
  const Term quantile =
      choose(is_middle, centred * size, copysign(choose(tail == 0, constant(infinity), size), centred));
  const auto forward = [](const Handles& /*operands*/, const Term& result, const Handles& tangents) -> Handle {
    return Term(tangents[0]) * (exp(0.5 * result * result) * std::sqrt(2 * std::numbers::pi));
  };
  return with_derivative(quantile, {p}, [&] { return Derivative{"normal_quantile", forward}; });
}

}  // namespace sinter::detail
