// The device interpolates in a 1-D image. The centre of element i lies at i + 0.5.

#include <sinter/opencl.hpp>
namespace sn = sinter;

int main() {
  const sn::Program program(R"(
      kernel void sample(global float* x, read_only image1d_t curve, sampler_t sampler) {
        x[get_global_id(0)] = read_imagef(curve, sampler, x[get_global_id(0)] + 0.5f).x;
      })");
  const auto curve = sn::Image::from_1d(sn::array<float>({0, 8, 4}));
  auto x = sn::array<float>({0.25, 1, 1.5, 7});
  program["sample"](sn::inout(x), curve, sn::Sampler{sn::Interpolation::linear, sn::Border::edge});
  std::cout << x << '\n';  // prints [2. 8. 6. 4.]
}
