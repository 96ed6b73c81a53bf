// OpenCL lets a device that does not claim subnormal floats give 0 for one.
kernel void check(global int* is_right, float one) { *is_right = exp(one * -89) != 0; }
