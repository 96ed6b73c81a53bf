// fma rounds once.
kernel void check(global int* is_right, float one) { *is_right = fma(one + 0x1p-30, one - 0x1p-30, -1.0) != 0; }
