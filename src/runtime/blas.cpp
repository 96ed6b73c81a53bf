#include "runtime/blas.hpp"

#include "sinter/error.hpp"

#ifdef SINTER_HAS_CLBLAST
#include <clblast.h>
#endif

namespace sinter::detail::runtime {

#ifdef SINTER_HAS_CLBLAST

namespace {

constexpr auto layout = clblast::Layout::kRowMajor;
constexpr auto plain = clblast::Transpose::kNo;

/// Queues `part` of a product, which starts at these elements of the three buffers.
template <class T>
clblast::StatusCode multiply_as(const Product& part, const std::array<cl_mem, 3>& memory,
                                const std::array<size_t, 3>& first, Pool& pool, cl_command_queue queue,
                                cl::Event& event) {
  const auto m = static_cast<size_t>(part.rows);
  const auto k = static_cast<size_t>(part.depth);
  const auto n = static_cast<size_t>(part.columns);
  const auto& [a, b, c] = memory;
  if (part.batches > 1) {
    return clblast::GemmStridedBatched<T>(layout, plain, plain, m, n, k, 1, a, 0, k, m * k, b, 0, n, k * n, 0, c, 0, n,
                                          m * n, static_cast<size_t>(part.batches), &queue, &event());
  }
  size_t bytes = 0;
  const auto status = clblast::GemmTempBufferSize<T>(layout, plain, plain, m, n, k, first[0], k, first[1], n, first[2],
                                                     n, &queue, bytes);
  if (status != clblast::StatusCode::kSuccess) return status;
  const std::shared_ptr<Buffer> scratch =
      bytes > 0 ? pool.allocate(static_cast<int64_t>(bytes), Holds::array) : nullptr;
  return clblast::Gemm<T>(layout, plain, plain, m, n, k, 1, a, first[0], k, b, first[1], n, 0, c, first[2], n, &queue,
                          &event(), scratch ? scratch->memory()() : nullptr);
}

}  // namespace

bool has_blas() { return true; }
void release_blas() { clblast::ClearCache(); }

bool can_multiply(const Product& product, const DeviceInfo& device, const Target& target) {
  std::unordered_map<std::string, size_t> tuning;
  const auto precision = product.type == DType::f32 ? clblast::Precision::kSingle : clblast::Precision::kDouble;
  if (clblast::RetrieveParameters(device.device(), "Xgemm", precision, tuning) != clblast::StatusCode::kSuccess)
    return false;
  const auto tile = [&](const char* name) { return std::max<int64_t>(static_cast<int64_t>(tuning[name]), 1); };

  // Its second kernel, the fastest on many GPUs, gives wrong values or writes out of bounds in these cases. The first
  // is mended for single products in 1.6.3, but the library that is loaded does not say its version.
  const int64_t depth_tile = tile("KWG") * tile("KREG");
  const bool is_batch_ragged = product.batches > 1 && product.depth % depth_tile != 0;
  if (tuning["GEMMK"] != 0 && (tile("MWG") != tile("NWG") || is_batch_ragged)) return false;

  // It may copy all three matrices into one buffer, padded to whole tiles, and counts elements in 32 bits.
  const auto padded = [&](int64_t extent, const char* name) {
    return static_cast<double>(round_up(extent, tile(name)));
  };
  const double rows = padded(product.rows, "MWG");
  const double columns = padded(product.columns, "NWG");
  const double elements =
      static_cast<double>(product.batches) *
      ((rows + columns) * static_cast<double>(round_up(product.depth, depth_tile)) + rows * columns);
  const int64_t most = std::min<int64_t>(INT32_MAX, target.max_buffer_bytes / size_of(product.type));
  return elements <= static_cast<double>(most);
}

std::vector<cl::Event> multiply(const Product& product, const std::array<cl_mem, 3>& memory, Pool& pool,
                                cl_command_queue queue, const DeviceInfo& device, const Target& target) {
  // So that no launch is long, a part may be whole tiles of one matrix's rows. A batch is made whole or not at all,
  // since CLBlast ignores its offsets and strides wherever a matrix needs no padding.
  const double row_work = static_cast<double>(product.depth) * static_cast<double>(product.columns);
  const int64_t rows = round_up(1 + static_cast<int64_t>(target.max_launch_work() / row_work), 128);
  const int64_t batches = rows / product.rows >= product.batches ? product.batches : 1;

  std::vector<cl::Event> events;
  for (int64_t batch = 0; batch < product.batches; batch += batches) {
    for (int64_t row = 0; row < product.rows; row += rows) {
      Product part = product;
      part.batches = batches;
      part.rows = std::min(rows, product.rows - row);
      const std::array first{static_cast<size_t>((batch * product.rows + row) * product.depth),
                             static_cast<size_t>(batch * product.depth * product.columns),
                             static_cast<size_t>((batch * product.rows + row) * product.columns)};
      const auto run = product.type == DType::f32 ? multiply_as<float> : multiply_as<double>;
      check(static_cast<cl_int>(run(part, memory, first, pool, queue, events.emplace_back())),
            "multiplying matrices with CLBlast", device);
      clFlush(queue);
    }
  }
  return events;
}

#else

bool has_blas() { return false; }
void release_blas() {}
bool can_multiply(const Product&, const DeviceInfo&, const Target&) { return false; }

std::vector<cl::Event> multiply(const Product&, const std::array<cl_mem, 3>&, Pool&, cl_command_queue,
                                const DeviceInfo&, const Target&) {
  throw DeviceError("sinter was built without CLBlast");
}

#endif

}  // namespace sinter::detail::runtime
