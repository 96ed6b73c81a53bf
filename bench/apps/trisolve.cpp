// A lower triangular system by forward substitution, in which the slices grow.
#include "apps.hpp"

APP(trisolve) {
  const int n = gpu ? 2048 : 512;
  const auto lower = stored(noise<float>({n, n}, 1) / n + sn::eye<float>(n)), right = noise<float>({n}, 2);
  return [=] {
    auto x = sn::zeros<float>({n});
    for (int i = 0; i < n; ++i) x.at(i) = (right(i) - sn::sum(lower(i, slice(i)) * x(slice(i)))) / lower(i, i);
    return Figures{sn::mean(x).item(), sn::stddev(x).item()};
  };
}
