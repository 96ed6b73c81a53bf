// A value that was read from local memory stays as it is, when that memory is written again.
kernel void check(global int* is_right, float one) {
  local float shared[4];
  const size_t id = get_local_id(0);
  shared[id] = one;
  barrier(CLK_LOCAL_MEM_FENCE);
  const float read = shared[id ^ 1];
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  is_right[id] = read + shared[id ^ 1] == 1;
}
