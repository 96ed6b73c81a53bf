// A first power does not overflow.
kernel void check(global int* is_right, float one) { *is_right = isfinite(pow(DBL_MAX, (double)one)); }
