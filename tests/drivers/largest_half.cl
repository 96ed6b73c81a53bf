// As a half, the largest double is infinite, and not NaN.
kernel void check(global int* is_right, float one) {
  vstore_half(one * DBL_MAX, 2, (global half*)is_right);
  *is_right = isinf(vload_half(2, (global half*)is_right));
}
