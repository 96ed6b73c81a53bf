// Reductions over the ranks. MPI's own operations leave NaN and the overflow of integers open, so these are ours.

#include <cmath>
#include <limits>

#include "api/derivatives/marks.hpp"
#include "api/host.hpp"
#include "mpi/blocks.hpp"
#include "mpi/link.hpp"
#include "sinter/mpi.hpp"

namespace sinter::mpi {
namespace {

using detail::Reduction;

/// Ranks meet the operands in either order, so not even the sign of a zero or of NaN may depend on it.
template <Reduction reduction, class T>
T combined(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (reduction == Reduction::sum) return static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  } else {
    if (reduction == Reduction::sum ? std::isnan(a + b) : std::isunordered(a, b))
      return std::numeric_limits<T>::quiet_NaN();
    if (reduction == Reduction::sum) return a + b;
    if (a == b) return std::signbit(a) == (reduction == Reduction::min) ? a : b;
  }
  return reduction == Reduction::min ? std::min(a, b) : std::max(a, b);
}

template <Reduction reduction, class T>
void combine_into(void* others, void* totals, int* count,
                  MPI_Datatype* /*word*/) {  // NOLINT(readability-non-const-parameter)
  const std::span<T> own(static_cast<T*>(totals), static_cast<size_t>(*count));
  std::transform(own.begin(), own.end(), static_cast<const T*>(others), own.begin(),
                 [](T a, T b) { return combined<reduction>(a, b); });
}

template <class... T>
MPI_User_function* function_among(Reduction reduction, DType type) {
  constexpr std::array types{detail::dtype_of<T>...};
  const std::array functions{reduction == Reduction::sum   ? &combine_into<Reduction::sum, T>
                             : reduction == Reduction::min ? &combine_into<Reduction::min, T>
                                                           : &combine_into<Reduction::max, T>...};
  return functions.at(static_cast<size_t>(std::find(types.begin(), types.end(), type) - types.begin()));
}

}  // namespace

detail::Handle World::combine(Reduction reduction, const detail::Handle& array) const {
  const DType type = array->op.type;
  const DType working = type == DType::f16 ? DType::f32 : type;
  detail::refuse_derivative(array, "an exchange between ranks");
  const DType element = type == DType::boolean ? DType::u8 : detail::part_of(working);
  std::string bytes;
  link_->agree(reduction == Reduction::sum   ? "sum"
               : reduction == Reduction::min ? "min"
                                             : "max",
               [&] {
                 bytes = detail::download_bytes(detail::cast(array, working));
                 return detail::Link::Terms{describe(detail::Term(array))};
               });
  link_->combine(
      bytes, static_cast<size_t>(size_of(element)),
      function_among<int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, float, double>(reduction,
                                                                                                              element));
  return detail::cast(detail::upload_to(detail::device_of(array), working, bytes.data(), array->op.shape), type);
}

}  // namespace sinter::mpi
