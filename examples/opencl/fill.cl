kernel void fill(global T* a, uint n, T value) {
  if (get_global_id(0) < n) a[get_global_id(0)] = value;
}
