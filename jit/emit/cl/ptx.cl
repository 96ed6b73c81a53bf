// Instructions of NVIDIA's that OpenCL C does not reach. Exchanges within a warp need no local memory and no barrier.

//: warp_xor uint
INLINE uint FN(warp_xor)(uint word, int distance) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(distance));
  return word;
}

//: warp_from uint
INLINE uint FN(warp_from)(uint word, int lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
  return word;
}

//: larger ptx float
INLINE float FN(larger)(float a, float b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

//: smaller ptx float
INLINE float FN(smaller)(float a, float b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

//: wide_product ptx uint
INLINE uint2 FN(wide_product)(uint a, uint b) {
  // Left to itself, the compiler keeps Philox's whole state in 64 bits.
  asm("{ .reg .b64 product; mul.wide.u32 product, %0, %1; mov.b64 {%0, %1}, product; }" : "+r"(a), "+r"(b));
  return (uint2)(a, b);
}

//: plain_sqrt ptx float
INLINE float FN(plain_sqrt)(float x) {
  // One step of Newton's rounds correctly. The driver's sqrt also branches, for operands that cannot occur here.
  float inverse = fmax(x, FLT_MIN);
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(inverse));
  const float root = x * inverse;
  return fma(fma(-root, root, x), 0.5f * inverse, root);
}
