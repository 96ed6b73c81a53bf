// Products under the tunings that CLBlast has for other GPUs. Those last for the process, so this runs in its own.

#include <sinter/opencl.hpp>
// After sinter's, which chooses the version of OpenCL.
#include <clblast.h>

#include "../support.hpp"

namespace {

void tune(const std::string& kernel, const std::unordered_map<std::string, size_t>& parameters) {
  cl_device_id device = sn::native_device(sn::current_device());
  REQUIRE(clblast::OverrideParameters(device, kernel, clblast::Precision::kSingle, parameters) ==
          clblast::StatusCode::kSuccess);
}

void tune_second_kernel(size_t rows, size_t columns) {
  tune("GemmRoutine", {{"XGEMM_MIN_INDIRECT_SIZE", 0}});
  tune("Xgemm", {{"GEMMK", 1},
                 {"KREG", 4},
                 {"KWG", 1},
                 {"KWI", 1},
                 {"MDIMA", 4},
                 {"MDIMC", 4},
                 {"MWG", rows},
                 {"NDIMB", 4},
                 {"NDIMC", 4},
                 {"NWG", columns},
                 {"SA", 0},
                 {"SB", 0},
                 {"STRM", 0},
                 {"STRN", 0},
                 {"VWM", 1},
                 {"VWN", 1}});
}

/// Checks a product against that of integers, and says whether CLBlast has made it.
bool is_right_by_blas(const sn::Shape& left, const sn::Shape& right) {
  sn::Generator rng(1);
  const auto a = rng.integers<int>(left, -4, 5);
  const auto b = rng.integers<int>(right, -4, 5);
  const auto product = sn::matmul(sn::astype<float>(a), sn::astype<float>(b));
  const bool by_blas = has(sn::explain(product), "CLBlast");
  CHECK(sn::array_equal(product, sn::matmul(a, b)));
  return by_blas;
}

void allow_blas(sn::Target& target) {
  target.has_blas = true;
  target.large_kernel_elements = 64;
}

}  // namespace

TEST_CASE("products are right under each of CLBlast's kernels", "[.blas]") {
  const DeviceWith device(allow_blas);
  tune_second_kernel(32, 16);
  is_right_by_blas({70, 65}, {65, 200});
  is_right_by_blas({200, 65}, {65, 70});
  tune_second_kernel(16, 16);
  CHECK(is_right_by_blas({70, 65}, {65, 200}));
  CHECK(is_right_by_blas({3, 70, 68}, {3, 68, 90}));
  CHECK(is_right_by_blas({64, 64}, {3, 64, 64}));
  is_right_by_blas({3, 70, 65}, {3, 65, 90});
}

TEST_CASE("our own kernel takes over where CLBlast's scratch would not fit", "[.blas]") {
  tune_second_kernel(16, 16);
  const DeviceWith device([](sn::Target& target) {
    allow_blas(target);
    target.max_buffer_bytes = 1 << 16;
  });
  CHECK(!is_right_by_blas({120, 121}, {121, 122}));
}

TEST_CASE("a long product is made in parts", "[.blas]") {
  tune_second_kernel(16, 16);
  const DeviceWith device([](sn::Target& target) {
    allow_blas(target);
    target.max_unit_work = 1;
  });
  CHECK(is_right_by_blas({300, 68}, {68, 90}));
  CHECK(is_right_by_blas({5, 64, 68}, {5, 68, 90}));
  CHECK(is_right_by_blas({130, 68}, {2, 68, 90}));
  const auto a = stored(sn::ones<float>({300, 68}));
  const auto b = stored(sn::ones<float>({68, 90}));
  CHECK(measure([&] { sn::eval(sn::matmul(a, b)); }).launches == 3);
}
