// Exchanges within one of NVIDIA's warps, which need no local memory and no barrier.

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
