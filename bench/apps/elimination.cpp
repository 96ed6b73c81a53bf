// An LU factorisation without pivoting, in which the block that is left shrinks.
#include "apps.hpp"

APP(elimination) {
  const int n = gpu ? 1024 : 256;
  const auto start = stored(noise<float>({n, n}, 1) + n * sn::eye<float>(n));
  return [=] {
    auto a = start;
    for (int k = 0; k + 1 < n; ++k) {
      const auto rest = slice(k + 1, none);
      a.at(rest, k) /= a(k, k);
      a.at(rest, rest) -= a(rest, k, newaxis) * a(k, rest);
    }
    return Figures{sn::mean(a).item(), sn::stddev(a).item()};
  };
}
