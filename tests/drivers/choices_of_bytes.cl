// Building this may crash the process.
kernel void check(global int* is_right, float one) {
  global char* bytes = (global char*)is_right + get_global_id(0);
  const char a = bytes[4], b = bytes[8];
  *bytes = b == 0 ? (char)1 : b == -1 ? as_char((uchar)(0u - as_uchar(a))) : a;
}
