// This is no fault. But what the reference works out in doubles then has only a float's precision.
kernel void check(global int* is_right, float one) {
#ifdef cl_khr_fp64
  *is_right = 1;
#endif
}
