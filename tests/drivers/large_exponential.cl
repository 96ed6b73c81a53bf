// exp of a double is within 3 ulp.
kernel void check(global int* is_right, float one) {
  *is_right = fabs(exp(one * 700.0) / 1.0142320547350045e304 - 1) <= 4 * DBL_EPSILON;
}
