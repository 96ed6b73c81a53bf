// A remainder by 16 is below 16, though the optimiser works it out in four bits.
kernel void check(global int* is_right, float one) {
  const long first = get_local_id(0) % 4, end = (long)one * 16;
  ulong total = 0;
  _Pragma("unroll 8") for (long i = first; i < end; i += 4) total += (ulong)(i * 31) % 16;
  if (first == 1) *is_right = total == 36;
}
