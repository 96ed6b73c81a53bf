// Two devices in one process. Where the machine offers one, the second is another context on it.

#include <sinter/image.hpp>
#include <sinter/opencl.hpp>

#include "support.hpp"

namespace {

sn::Device second_device() {
  for (const sn::Device& device : sn::devices()) {
    if (device != sn::current_device()) return device;
  }
  const DeviceWith another_context;
  return sn::current_device();
}

}  // namespace

TEST_CASE("arrays stay on their device until they are moved", "[devices]") {
  const sn::Device home = sn::current_device();
  const sn::Device away = second_device();
  const auto here = sn::array<int>({1, 2, 3});
  sn::Array<int> there;
  {
    const sn::DeviceScope scope(away);
    there = sn::arange<int>(3) * 10;
    CHECK((here + 1).device() == home);
  }
  CHECK((there.device() == away && sn::Array<int>().device() == home));
  CHECK((there + here.to_device(away)).to_vector() == Ints{1, 12, 23});
  CHECK((there.to_device(home) + here).to_vector() == Ints{1, 12, 23});
  CHECK(measure([&] { (here * 2).to_device(home); }).launches == 0);
  const std::vector<std::complex<float>> waves{{1, 2}, {3, 4}};
  CHECK(sn::array(waves).to_device(away).to_vector() == waves);
  CHECK(sn::zeros<bool>({2, 0}).to_device(away).shape() == sn::Shape{2, 0});
  CHECK(has(error_of<sn::IndexError>([&] { here(sn::array<int>({5})).to_device(away); }), "index 5"));
}

TEST_CASE("mixing devices is an error that names both", "[devices]") {
  auto here = sn::array<int>({1, 2});
  const auto there = here.to_device(second_device());
  const auto label = [](const sn::Array<int>& array) {
    return sn::detail::DeviceAccess::context_of(array.device()).label();
  };
  CHECK(label(here) != label(there));
  for (const std::function<void()>& mix : std::vector<std::function<void()>>{
           [&] { here + there; },
           [&] {
             sn::concat({here, there});
           },
           [&] { here(there); }, [&] { here.at() = there; }, [&] { here.at(slice()) = there; },
           [&] { here.at(0) = there(0); }, [&] { sn::matmul(here, there); }}) {
    const std::string message = error_of<sn::DeviceError>(mix);
    CHECK((has(message, label(here)) && has(message, label(there)) && has(message, here.device().name())));
  }
  CHECK(here.to_vector() == Ints{1, 2});
}

TEST_CASE("what a function makes for itself is on its argument's device", "[devices]") {
  namespace image = sn::image;
  const auto picture = sn::ones<float>({8, 8, 4}).to_device(second_device());
  const auto line = picture(0, 0);
  const sn::Device away = picture.device();
  sn::Generator rng(1);
  for (const sn::Array<float>& made :
       {sn::zeros_like(line), sn::ones_like(line), sn::full_like(line, 2), rng.choice({2}, line),
        rng.choice({2}, line, line), rng.permutation(line), rng.gamma<float>({4}, 2, line),
        rng.multivariate_normal({2}, line(slice(1)), picture(0, slice(1), slice(1))), image::gaussian(picture, 20),
        image::bilateral(picture, 1, 1), image::emboss(picture), image::gamma(picture, 2),
        image::resize(picture, {4, 4}), image::rotate(picture, 30), image::gaussian_noise(picture, rng, 1),
        image::salt_and_pepper(picture, rng, 0.1), image::pick(picture, rng, 0.5), image::threshold(picture, 0.5)})
    CHECK(made.device() == away);
  CHECK(image::otsu_threshold(sn::astype<std::uint8_t>(picture)).device() == away);
}

TEST_CASE("one device works while another's queue is held up", "[devices]") {
  const sn::Device away = second_device();
  const auto here = sn::array<int>({1, 2});
  const auto there = here.to_device(away);
  sn::eval(here * 3, there * 3);
  sn::sync();

  cl_event gate = clCreateUserEvent(sn::native_context(away), nullptr);
  clEnqueueBarrierWithWaitList(sn::native_queue(away), 1, &gate, nullptr);
  const auto held = there * 4;
  const auto free = here * 5;
  sn::eval(held, free);
  CHECK(free.to_vector() == Ints{5, 10});
  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  CHECK(held.to_vector() == Ints{4, 8});
}
