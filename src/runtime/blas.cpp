#include "runtime/blas.hpp"

#include "sinter/error.hpp"

#ifdef SINTER_HAS_CLBLAST
#include <clblast.h>
#endif

namespace sinter::detail::runtime {

#ifdef SINTER_HAS_CLBLAST

namespace {

template <class T>
clblast::StatusCode multiply_as(const Product& product, cl_mem left, cl_mem right, cl_mem result, Pool& pool,
                                cl_command_queue queue) {
  constexpr auto layout = clblast::Layout::kRowMajor;
  constexpr auto plain = clblast::Transpose::kNo;
  const auto m = static_cast<size_t>(product.rows);
  const auto k = static_cast<size_t>(product.depth);
  const auto n = static_cast<size_t>(product.columns);
  if (product.batches > 1) {
    return clblast::GemmStridedBatched<T>(
        layout, plain, plain, m, n, k, 1, left, 0, k, product.left_is_single ? 0 : m * k, right, 0, n,
        product.right_is_single ? 0 : k * n, 0, result, 0, n, m * n, static_cast<size_t>(product.batches), &queue);
  }
  size_t bytes = 0;
  const auto status = clblast::GemmTempBufferSize<T>(layout, plain, plain, m, n, k, 0, k, 0, n, 0, n, &queue, bytes);
  if (status != clblast::StatusCode::kSuccess) return status;
  const std::shared_ptr<Buffer> scratch =
      bytes > 0 ? pool.allocate(static_cast<int64_t>(bytes), Holds::array) : nullptr;
  return clblast::Gemm<T>(layout, plain, plain, m, n, k, 1, left, 0, k, right, 0, n, 0, result, 0, n, &queue, nullptr,
                          scratch ? scratch->memory()() : nullptr);
}

}  // namespace

bool has_blas() { return true; }
void release_blas() { clblast::ClearCache(); }

void multiply(const Product& product, const Buffer& left, const Buffer& right, Buffer& result, Pool& pool,
              cl_command_queue queue, const DeviceInfo& device) {
  const auto run = product.type == DType::f32 ? multiply_as<float> : multiply_as<double>;
  const clblast::StatusCode status = run(product, left.memory()(), right.memory()(), result.memory()(), pool, queue);
  check(static_cast<cl_int>(status), "multiplying matrices with CLBlast", device);
}

#else

bool has_blas() { return false; }
void release_blas() {}

void multiply(const Product&, const Buffer&, const Buffer&, Buffer&, Pool&, cl_command_queue, const DeviceInfo&) {
  throw DeviceError("sinter was built without CLBlast");
}

#endif

}  // namespace sinter::detail::runtime
