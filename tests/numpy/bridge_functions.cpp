// The functions whose result types the headers work out, for every element type.

#include "bridge_arguments.hpp"

namespace bridge {
namespace {

#define REDUCTION(name) \
  { #name, ONE(sn::name(a, in.axes(1), in.keep(2))) }
#define SPREAD(name) \
  { #name, ONE(sn::name(a, in.axes(1), sn::Correction{in.real(3)}, in.keep(2))) }
#define RUNNING(name) \
  { #name, ONE(sn::name(a, in.axes(1), {in.flag(2)})) }
#define QUANTILE(name)                                               \
  {#name, ONE(sn::name(a, in.real(1), in.axes(2), in.keep(3)))}, {   \
#name "s", ONE(sn::name(a, in.reals(1), in.axes(2), in.keep(3))) \
  }

template <class T>
sn::Array<T> added_at(sn::Array<T> a, const Arguments& in) {
  sn::add_at(a, in.indices(1), in.as<T>(2));
  return a;
}

template <class T>
bool save_archive(const sn::Array<T>& a, const Arguments& in) {
  const std::vector<sn::NamedArray> members{{in.words[3], a}, {in.words[4], in.indices(5)}};
  in.flag(2) ? sn::savez_compressed(in.words[1], members) : sn::savez(in.words[1], members);
  return sn::npz_names(in.words[1]) == Words{in.words[3], in.words[4]};
}

template <class T>
sn::Array<T> save_text(const sn::Array<T>& a, const Arguments& in) {
  sn::savetxt(in.words[1], a,
              {std::string(1, in.character(2)), in.flag(3) ? "first\nsecond" : "", static_cast<int>(in.integer(4))});
  return a;
}

template <sn::detail::Real T>
sn::Array<T> extreme_at(sn::Array<T> a, const Arguments& in, bool largest) {
  largest ? sn::maximum_at(a, in.indices(1), in.as<T>(2)) : sn::minimum_at(a, in.indices(1), in.as<T>(2));
  return a;
}

const Functions functions{
    REDUCTION(sum),
    REDUCTION(prod),
    REDUCTION(min),
    REDUCTION(max),
    REDUCTION(mean),
    REDUCTION(any),
    REDUCTION(all),
    REDUCTION(argmin),
    REDUCTION(argmax),
    REDUCTION(count_nonzero),
    REDUCTION(nansum),
    REDUCTION(nanprod),
    REDUCTION(nanmin),
    REDUCTION(nanmax),
    REDUCTION(nanmean),
    REDUCTION(nanargmin),
    REDUCTION(nanargmax),
    REDUCTION(median),
    REDUCTION(nanmedian),
    SPREAD(var),
    SPREAD(stddev),
    SPREAD(nanvar),
    SPREAD(nanstd),
    SPREAD(nanstddev),
    RUNNING(cumulative_sum),
    RUNNING(cumulative_prod),
    RUNNING(cumsum),
    RUNNING(cumprod),
    RUNNING(nancumsum),
    RUNNING(nancumprod),
    QUANTILE(quantile),
    QUANTILE(nanquantile),
    QUANTILE(percentile),
    QUANTILE(nanpercentile),
    {"real", ONE(sn::real(a))},
    {"imag", ONE(sn::imag(a))},
    {"conj", ONE(sn::conj(a))},
    {"angle", ONE(sn::angle(a))},
    {"asarray", ONE(sn::asarray(a))},
    {"zeros_like", ONE(sn::zeros_like(a))},
    {"ones_like", ONE(sn::ones_like(a))},
    {"empty_like", ONE(sn::empty_like(a))},
    {"full_like", ONE(sn::full_like(a, in.integer(1)))},
    {"eye", ONE(sn::eye<Element<decltype(a)>>(in.integer(1), in.integer(2), in.integer(3)))},
    {"tril", ONE(sn::tril(a, in.integer(1)))},
    {"triu", ONE(sn::triu(a, in.integer(1)))},
    {"meshgrid", AS(listed_pair, sn::meshgrid(in.flag(2) ? sn::Indexing::ij : sn::Indexing::xy, a, in.indices(1)))},
    {"broadcast_arrays", AS(listed_pair, sn::broadcast_arrays(a, in.indices(1)))},
    {"ravel", ONE(sn::ravel(a))},
    {"expand_dims", ONE(sn::expand_dims(a, in.axes(1)))},
    {"squeeze", ONE(sn::squeeze(a, in.axes(1)))},
    {"moveaxis", ONE(sn::moveaxis(a, in.axes(1), in.axes(2)))},
    {"swapaxes", ONE(sn::swapaxes(a, in.integer(1), in.integer(2)))},
    {"matrix_transpose", ONE(sn::matrix_transpose(a))},
    {"stack", ONE(sn::stack({a, in.as<Element<decltype(a)>>(1), a}, in.integer(2)))},
    {"unstack", ONE(sn::unstack(a, in.integer(1)))},
    {"tile", ONE(sn::tile(a, in.shape(1)))},
    {"repeat",
     ONE(in.is_array(1) ? sn::repeat(a, in.indices(1), in.axes(2)) : sn::repeat(a, in.integer(1), in.axes(2)))},
    {"sliding_window_view", ONE(sn::sliding_window_view(a, in.shape(1), in.axes(2)))},
    {"take", ONE(sn::take(a, in.indices(1), in.axes(2)))},
    {"take_along_axis", ONE(sn::take_along_axis(a, in.indices(1), in.integer(2)))},
    {"add_at", ONE(added_at(a, in))},
    {"nonzero", ONE(sn::nonzero(a))},
    {"flatnonzero", ONE(sn::flatnonzero(a))},
    {"searchsorted", TWO(sn::searchsorted(a, b, in.flag(2) ? sn::Side::right : sn::Side::left))},
    {"unique", ONE(sn::unique(a))},
    {"unique_values", ONE(sn::unique_values(a))},
    {"unique_counts", AS(listed_pair, sn::unique_counts(a))},
    {"unique_inverse", AS(listed_pair, sn::unique_inverse(a))},
    {"unique_all", AS(listed_four, sn::unique_all(a))},
    {"isin", TWO(sn::isin(a, b))},
    {"sort", ONE(sn::sort(a, in.axes(1), {in.flag(2)}))},
    {"argsort", ONE(sn::argsort(a, in.axes(1), {in.flag(2)}))},
    {"diff", ONE(sn::diff(a, in.integer(1), in.integer(2)))},
    {"gradient",
     ONE(in.is_array(1) ? sn::gradient(a, in.reals(1), in.axes(2)) : sn::gradient(a, in.real(1), in.axes(2)))},
    {"gradients", ONE(sn::gradients(a, in.real(1)))},
    {"interp", ONE(in.is_none(3) ? sn::interp(in.reals(1), in.reals(2), a)
                                 : sn::interp(in.reals(1), in.reals(2), a, in.real(3), in.real(4)))},
    {"convolve", TWO(sn::convolve(a, b, static_cast<sn::Overlap>(in.integer(2))))},
    {"histogram", AS(listed_pair, sn::histogram(a, in.integer(1), in.range(2)))},
    {"weighted_histogram", AS(listed_pair, sn::histogram(in.reals(1), in.integer(2), in.range(3), a))},
    {"histogram_between",
     AS(listed_pair, in.is_none(2) ? sn::histogram(a, in.reals(1)) : sn::histogram(a, in.reals(1), in.indices(2)))},
    {"bincount", ONE(sn::bincount(a, in.integer(1)))},
    {"weighted_bincount", ONE(sn::bincount(in.indices(1), a, in.integer(2)))},
    {"matmul", TWO(sn::matmul(a, b))},
    {"dot", TWO(sn::dot(a, b))},
    {"outer", TWO(sn::outer(a, b))},
    {"vecdot", TWO(sn::vecdot(a, b, in.integer(2)))},
    {"tensordot",
     TWO(in.is_none(3) ? sn::tensordot(a, b, in.integer(2)) : sn::tensordot(a, b, in.axes(2), in.axes(3)))},
    {"cumulative_max", ONE(sn::cumulative_max(a, in.axes(1)))},
    {"cumulative_min", ONE(sn::cumulative_min(a, in.axes(1)))},
    {"maximum_at", ONE(extreme_at(a, in, true))},
    {"minimum_at", ONE(extreme_at(a, in, false))},
    {"top_k", AS(listed_pair, sn::top_k(a, in.integer(1), in.integer(2)))},
    {"partition", ONE(sn::partition(a, in.axes(1), in.axes(2)))},
    {"argpartition", ONE(sn::argpartition(a, in.axes(1), in.axes(2)))},
    {"unique_along", ONE(sn::unique(a, in.integer(1)))},
    {"histogram2d", AS(listed_triple, sn::histogram2d(a, in.reals(1), in.shape(2), in.range(3), in.range(3)))},
    {"weighted_histogram2d", AS(listed_triple, sn::histogram2d(in.reals(1), in.reals(2), in.shape(3), {}, {}, a))},
    {"digitize", ONE(sn::digitize(a, in.reals(1), in.flag(2)))},
    {"argwhere", ONE(sn::argwhere(a))},
    REDUCTION(ptp),
    REDUCTION(logsumexp),
    {"softmax", ONE(sn::softmax(a, in.axes(1)))},
    {"average", ONE(in.is_none(2) ? sn::average(a, in.axes(1), in.keep(3))
                                  : sn::average(a, in.axes(1), in.as<Element<decltype(a)>>(2), in.keep(3)))},
    {"cov", ONE(in.is_none(1) ? sn::cov(a, static_cast<sn::Variables>(!in.flag(2)), {in.real(3)})
                              : sn::cov(a, in.as<Element<decltype(a)>>(1)))},
    {"corrcoef", ONE(in.is_none(1) ? sn::corrcoef(a, static_cast<sn::Variables>(!in.flag(2)))
                                   : sn::corrcoef(a, in.as<Element<decltype(a)>>(1)))},
    {"diag", ONE(sn::diag(a, in.integer(1)))},
    {"diagonal", ONE(sn::diagonal(a, in.integer(1), in.integer(2), in.integer(3)))},
    {"trace", ONE(sn::trace(a, in.integer(1), in.integer(2), in.integer(3)))},
    {"kron", TWO(sn::kron(a, b))},
    {"append", TWO(sn::append(a, b, in.axes(2)))},
    {"hstack", ONE(sn::hstack({a, in.as<Element<decltype(a)>>(1)}))},
    {"vstack", ONE(sn::vstack({a, in.as<Element<decltype(a)>>(1)}))},
    {"column_stack", ONE(sn::column_stack({a, in.as<Element<decltype(a)>>(1)}))},
    {"split", ONE(in.words[1].back() == ',' ? sn::split(a, in.integers(1), in.integer(2))
                                            : sn::split(a, in.integer(1), in.integer(2)))},
    {"array_split", ONE(sn::array_split(a, in.integer(1), in.integer(2)))},
    {"indices", ONE(sn::indices<Element<decltype(a)>>(in.shape(1)))},
    {"trapezoid", ONE(sn::trapezoid(a, in.real(1), in.integer(2)))},
    {"trapezoid_at", ONE(sn::trapezoid(a, in.reals(1), in.integer(2)))},
    {"polyval", TWO(sn::polyval(a, b))},
    {"vander", ONE(sn::vander(a, in.integer(1)))},
    {"inner", TWO(sn::inner(a, b))},
    {"correlate", ONE(sn::correlate(a, in.as<Element<decltype(a)>>(1), static_cast<sn::Overlap>(in.integer(2))))},
    {"polyfit", ONE(sn::polyfit(in.reals(1), a, in.integer(2)))},
    {"nan_to_num",
     ONE(in.is_none(2) ? sn::nan_to_num(a, in.real(1)) : sn::nan_to_num(a, in.real(1), in.real(2), in.real(3)))},
    {"erfinv", ONE(sn::erfinv(a))},
    {"expit", ONE(sn::expit(a))},
    {"sinc", ONE(sn::sinc(a))},
    {"isclose", TWO(sn::isclose(a, b, in.real(2), in.real(3), in.flag(4)))},
    {"allclose", TWO(sn::allclose(a, b))},
    {"array_equal", ONE(sn::array_equal(a, in.as<Element<decltype(a)>>(1), in.flag(2)))},
    {"load_named", ONE(sn::load<Element<decltype(a)>>(in.words[1], in.words[2]))},
    {"savez", ONE(save_archive(a, in))},
    {"loadtxt", ONE(sn::loadtxt<Element<decltype(a)>>(in.words[1], in.layout(2)))},
    {"savetxt", ONE(save_text(a, in))},
};

}  // namespace

std::vector<Typed> call_function(const std::string& name, const std::vector<std::string>& words) {
  return (functions.contains(name) ? functions : extension_functions).at(name)(Arguments{words});
}

}  // namespace bridge
