// The functions of `linalg` and `fft`, and `einsum`, for every element type.

#include "bridge_arguments.hpp"
#include "graph/node.hpp"

namespace bridge {
namespace {

namespace linalg = sn::linalg;

linalg::Triangle triangle_of(const Arguments& in, size_t i) {
  return in.flag(i) ? linalg::Triangle::upper : linalg::Triangle::lower;
}

linalg::Order order_of(const Arguments& in, size_t i) {
  return in.is_none(i)          ? sn::none
         : in.words[i] == "fro" ? linalg::fro
         : in.words[i] == "nuc" ? linalg::nuc
                                : linalg::Order(in.real(i));
}

sn::fft::Length length_of(const Arguments& in) { return in.is_none(1) ? sn::fft::Length(sn::none) : in.integer(1); }
sn::fft::Norm norm_of(const Arguments& in) { return static_cast<sn::fft::Norm>(in.integer(3)); }

/// Any count of operands, and so through the untyped function. The subscripts come last, after a mark.
Results untyped_einsum(const Arguments& in) {
  std::vector<sn::detail::Handle> operands;
  while (in.is_array(operands.size())) operands.push_back(in.array(operands.size()).handle);
  std::string subscripts;
  for (size_t i = operands.size(); i < in.words.size(); ++i) subscripts += in.words[i] + ' ';
  const sn::detail::Handle result = sn::detail::einsum(subscripts.substr(1), operands);
  return {{result, result->op.type}};
}

}  // namespace

#define ALONG(name) \
  { #name, ONE(sn::fft::name(a, length_of(in), in.integer(2), norm_of(in))) }
#define OVER(name) \
  { #name, ONE(sn::fft::name(a, in.axes(1), in.axes(2), norm_of(in))) }

const Functions extension_functions{
    {"einsum", untyped_einsum},
    {"solve", TWO(linalg::solve(a, b))},
    {"solve_triangular",
     TWO(linalg::solve_triangular(a, b, triangle_of(in, 2), static_cast<linalg::Diagonal>(in.flag(3))))},
    {"solve_tridiagonal",
     ONE(linalg::solve_tridiagonal(a, in.as<Element<decltype(a)>>(1), in.as<Element<decltype(a)>>(2),
                                   in.as<Element<decltype(a)>>(3)))},
    {"inv", ONE(linalg::inv(a))},
    {"det", ONE(linalg::det(a))},
    {"slogdet", AS(listed_pair, linalg::slogdet(a))},
    {"cholesky", ONE(linalg::cholesky(a, triangle_of(in, 1)))},
    {"qr", AS(listed_pair, linalg::qr(a, static_cast<linalg::QrMode>(in.words[1] == "complete")))},
    {"eigh", AS(listed_pair, linalg::eigh(a, triangle_of(in, 1)))},
    {"eigvalsh", ONE(linalg::eigvalsh(a, triangle_of(in, 1)))},
    {"eig", AS(listed_pair, linalg::eig(a))},
    {"eigvals", ONE(linalg::eigvals(a))},
    {"svd", AS(listed_triple, linalg::svd(a, in.flag(1)))},
    {"svdvals", ONE(linalg::svdvals(a))},
    {"lstsq", AS(listed_four, linalg::lstsq(a, in.as<Element<decltype(a)>>(1),
                                            in.is_none(2) ? std::nullopt : std::optional(in.real(2))))},
    {"pinv", ONE(in.is_none(1) ? linalg::pinv(a) : linalg::pinv(a, in.real(1)))},
    {"matrix_rank", ONE(in.is_none(1) ? linalg::matrix_rank(a) : linalg::matrix_rank(a, in.reals(1)))},
    {"matrix_power", ONE(linalg::matrix_power(a, in.integer(1)))},
    {"cross", TWO(linalg::cross(a, b, in.integer(2)))},
    {"linalg_diagonal", ONE(linalg::diagonal(a, in.integer(1)))},
    {"linalg_trace", ONE(linalg::trace(a, in.integer(1)))},
    {"vector_norm", ONE(linalg::vector_norm(a, in.axes(1), order_of(in, 2), in.keep(3)))},
    {"matrix_norm", ONE(linalg::matrix_norm(a, order_of(in, 1), in.keep(2)))},
    {"norm", ONE(linalg::norm(a, order_of(in, 1), in.axes(2), in.keep(3)))},
    ALONG(fft),
    ALONG(ifft),
    ALONG(rfft),
    ALONG(irfft),
    ALONG(hfft),
    ALONG(ihfft),
    OVER(fftn),
    OVER(ifftn),
    OVER(rfftn),
    OVER(irfftn),
    OVER(fft2),
    OVER(ifft2),
    OVER(rfft2),
    OVER(irfft2),
    {"fftshift", ONE(sn::fft::fftshift(a, in.axes(1)))},
    {"ifftshift", ONE(sn::fft::ifftshift(a, in.axes(1)))},
    {"fftfreq", [](const Arguments& in) { return listed(sn::fft::fftfreq(in.integer(0), in.real(1))); }},
    {"rfftfreq", [](const Arguments& in) { return listed(sn::fft::rfftfreq(in.integer(0), in.real(1))); }},
};

}  // namespace bridge
