// An orthonormal basis by modified Gram-Schmidt, in which the columns that are left grow fewer.
#include "apps.hpp"

APP(gram_schmidt) {
  const int rows = gpu ? 16384 : 4096, columns = gpu ? 256 : 96;
  const auto start = stored(noise<float>({rows, columns}, 1) - 0.5f);
  return [=] {
    const auto all = slice();
    auto q = start, r = sn::zeros<float>({columns, columns});
    for (int k = 0; k < columns; ++k) {
      const auto rest = slice(k + 1, none);
      r.at(k, k) = sn::sqrt(sn::sum(sn::square(q(all, k))));
      q.at(all, k) /= r(k, k);
      r.at(k, rest) = sn::matmul(q(all, k), q(all, rest));
      q.at(all, rest) -= q(all, k, newaxis) * r(k, rest);
    }
    return Figures{sn::sum(sn::abs(q)).item(), sn::sum(sn::abs(r)).item()};
  };
}
