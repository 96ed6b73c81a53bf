// fmod is exact.
kernel void check(global int* is_right, float one) { *is_right = fmod(one * 0x1p70, 3.0) == 1; }
