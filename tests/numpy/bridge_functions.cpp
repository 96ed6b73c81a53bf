// The functions whose result types the headers work out, for every element type.

#include <functional>
#include <sstream>

#include "bridge.hpp"

namespace bridge {
namespace {

namespace sn = sinter;
using Results = std::vector<Typed>;
using Words = std::vector<std::string>;

struct Arguments {
  const Typed& array(size_t i) const { return arrays.at(std::stoi(words[i].substr(1))); }
  bool is_array(size_t i) const { return words[i][0] == '@'; }
  bool is_none(size_t i) const { return words[i] == "None"; }
  std::int64_t integer(size_t i) const { return std::stoll(words[i]); }
  double real(size_t i) const { return std::strtod(words[i].c_str(), nullptr); }
  bool flag(size_t i) const { return words[i] == "True"; }
  sn::KeepDims keep(size_t i) const { return {flag(i)}; }
  sn::Axes axes(size_t i) const { return is_none(i) ? sn::Axes(sn::none) : sn::Axes(shape(i)); }
  std::optional<sn::Interval> range(size_t i) const {
    return is_none(i) ? std::nullopt : std::optional(sn::Interval(real(i), real(i + 1)));
  }
  sn::Array<std::int64_t> indices(size_t i) const { return as<std::int64_t>(i); }
  sn::Array<double> reals(size_t i) const { return as<double>(i); }
  char character(size_t i) const { return static_cast<char>(integer(i)); }

  sn::Shape shape(size_t i) const {
    sn::Shape shape;
    std::istringstream list(words[i]);
    for (std::string item; std::getline(list, item, ',');) {
      if (!item.empty()) shape.push_back(std::stoll(item));
    }
    return shape;
  }

  sn::TextLayout layout(size_t i) const {
    const sn::Shape columns = shape(i + 3);
    return {character(i),
            character(i + 1),
            '#',
            integer(i + 2),
            {columns.begin(), columns.end()},
            static_cast<int>(integer(i + 4)),
            flag(i + 5)};
  }

  template <class T>
  sn::Array<T> as(size_t i) const {
    if (array(i).type != sn::detail::dtype_of<T>) throw std::logic_error("the bridge does not take this type here");
    return sn::detail::wrap<T>(array(i).handle);
  }

  const Words& words;
};

template <class... T>
Results listed(const sn::Array<T>&... each) {
  return {Typed{sn::detail::share(each), sn::detail::dtype_of<T>}...};
}
Results listed(bool answer) { return listed(sn::full<bool>({}, answer)); }

template <class T>
Results listed(const std::vector<sn::Array<T>>& all) {
  Results results;
  for (const sn::Array<T>& each : all) results.push_back(listed(each)[0]);
  return results;
}

template <class Record>
Results listed_pair(const Record& record) {
  const auto& [first, second] = record;
  return listed(first, second);
}

template <class T>
Results listed(const sn::UniqueAll<T>& all) {
  return listed(all.values, all.indices, all.inverse_indices, all.counts);
}

/// Calls `function` with the array as whichever of the types it has.
template <class... T, class Function>
Results with_one_of(const Typed& array, const Function& function) {
  Results results;
  const auto attempt = [&]<class U>(U* /*type*/) {
    if constexpr (std::is_invocable_v<Function, sn::Array<U>>) {
      if (array.type != sn::detail::dtype_of<U>) return false;
      results = function(sn::detail::wrap<U>(array.handle));
      return true;
    } else {
      return false;
    }
  };
  if (!(attempt(static_cast<T*>(nullptr)) || ...)) throw std::invalid_argument("the types are refused");
  return results;
}

template <class Function>
Results with_any(const Typed& array, const Function& function) {
  return with_one_of<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                     std::uint32_t, std::uint64_t, float, double, sn::half, std::complex<float>, std::complex<double>>(
      array, function);
}

// `a` is the first argument, of any type. `b` is the second, of that type or of two others: all pairs would be slow to
// build.
#define AS(list, ...)                                                                                           \
  [](const Arguments& in) {                                                                                     \
    return with_any(in.array(0),                                                                                \
                    [&]([[maybe_unused]] auto a) -> decltype(list(__VA_ARGS__)) { return list(__VA_ARGS__); }); \
  }
#define ONE(...) AS(listed, __VA_ARGS__)
#define TWO(...)                                                                                            \
  [](const Arguments& in) {                                                                                 \
    return with_any(in.array(0), [&]<class T>(sn::Array<T> a) {                                             \
      return with_one_of<T, std::int64_t, float>(in.array(1), [&](auto b) { return listed(__VA_ARGS__); }); \
    });                                                                                                     \
  }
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

template <class A>
using Element = typename A::value_type;

const std::map<std::string, Results (*)(const Arguments&)> functions{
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
    {"unique_all", ONE(sn::unique_all(a))},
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
  return functions.at(name)(Arguments{words});
}

}  // namespace bridge
