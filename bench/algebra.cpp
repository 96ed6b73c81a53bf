#include "workloads.hpp"

namespace workloads {

Floats matmul(const Floats& a, const Floats& b) { return sn::matmul(a, b); }
Doubles matmul_doubles(const Doubles& a, const Doubles& b) { return sn::matmul(a, b); }
Floats dense_layer(const Floats& x, const Floats& w, const Floats& b) { return sn::maximum(sn::matmul(x, w) + b, 0); }
Floats small_inv(const Floats& a) { return sn::linalg::inv(a); }
Floats solve(const Floats& a, const Floats& b) { return sn::linalg::solve(a, b); }
Floats cholesky(const Floats& a) { return sn::linalg::cholesky(a); }
Complexes fft(const Complexes& z) { return sn::fft::fftn(z); }

}  // namespace workloads
