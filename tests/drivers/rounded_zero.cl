// A small negative double rounds to -0.
kernel void check(global int* is_right, float one) { *is_right = signbit(rint(one * -0.25)); }
