// It is positive at both ends.
kernel void check(global int* is_right, float one) { *is_right = lgamma(one * -INFINITY) > 0; }
