// The module beside this file is made by:
//   clang -c -O1 -cl-std=CL1.2 -target spir64 -emit-llvm block_sums.cl && llvm-spirv --spirv-max-version=1.0 block_sums.bc

kernel void block_sums(global const float* in, global float* out, float scale) {
  local float shared[4];
  shared[get_local_id(0)] = scale * sqrt(in[get_global_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = shared[0] + shared[1] + shared[2] + shared[3];
}
