// -0 and 0 add up to 0.
kernel void check(global int* is_right, float one) { *is_right = !signbit(as_float(as_uint(one) << 8 & 0x80000000u) + 0.0f); }
