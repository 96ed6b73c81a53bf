// Drivers that do what the specification allows, and ours do not. test_faults.py runs each case in a process of its
// own.

#include <sinter/opencl.hpp>
#include <thread>

#include "../scratch_folder.hpp"
#include "../support.hpp"
#include "layer.hpp"

TEST_CASE("only a kernel that refuses its group is made again for a smaller one", "[.refusals]") {
  const DeviceWith gpu([](sn::Target& target) { target.gpu_schedules = true; });
  const auto threes = sn::array(Ints(100000, 3));
  fault_layer().refusal = GENERATE(CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE, CL_OUT_OF_RESOURCES);
  fault_layer().max_group_size = 64;
  CHECK(sn::sum(threes).item() == 300000);
  CHECK(measure([&] { sn::sum(threes).item(); }).compiles == 0);
  fault_layer().max_group_size = SIZE_MAX;
  CHECK(sn::max(threes).item() == 3);
  CHECK(fault_layer().last_group_size > 64);
}

TEST_CASE("what a kernel that is ended early was to write cannot be read", "[.endings]") {
  if (has(sn::current_device().name(), "NVIDIA")) return;  // its driver fails every later call
  const auto input = sn::array<int>({1, 2});
  const auto is_lost = [](const auto& array) {
    return has(error_of<sn::DeviceError>([&] { array.to_vector(); }), "ended a command early");
  };
  fault_layer().ends_next_launch = true;
  const auto failed = stored(input + 1);
  const auto made_from_it = stored(failed * 2);
  const auto apart = stored(input + 5);
  CHECK(is_lost(made_from_it));
  CHECK((is_lost(failed) && is_lost(failed) && is_lost(failed + 1)));
  CHECK(apart.to_vector() == Ints{6, 7});
  CHECK((input + 1).to_vector() == Ints{2, 3});
  Ints copy(2);
  CHECK_THROWS_AS(sn::Queue().download(failed, copy), sn::DeviceError);

  // The failure lies far back when it is asked for.
  fault_layer().ends_next_launch = true;
  auto count = input;
  for (int step = 0; step < 1000; ++step) count = stored(count + 1);
  CHECK_THROWS_AS(sn::sync(), sn::DeviceError);
  CHECK_NOTHROW(sn::sync());
  CHECK(is_lost(count));

  const sn::Program program("kernel void fill(global int* a) { a[get_global_id(0)] = 1; }");
  fault_layer().ends_next_launch = true;
  CHECK_THROWS_AS(program["fill"](sn::out(copy)), sn::DeviceError);
}

TEST_CASE("another platform's NVIDIA device gets no PTX", "[.foreign]") {
  fault_layer().poses_as_gpu = fault_layer().poses_as_nvidia = true;
  CHECK(sn::properties(sn::current_device()).has_extension("cl_nv_device_attribute_query"));
  CHECK(sn::sum(sn::array(Ints(100000, 3))).item() == 300000);
}

TEST_CASE("doubles have a way onto a device that has none", "[values]") {
  const ScratchFolder folder;
  sn::save(folder.path / "a.npy", sn::array<double>({{0.1, 2}, {3, 4}}));
  const DeviceWith device([](sn::Target& target) { target.has_fp64 = false; });
  CHECK(has(error_of<sn::FileError>([&] { sn::load<float>(folder.path / "a.npy"); }), "as float64, and use astype"));
  const auto loaded = sn::load<double>(folder.path / "a.npy");
  CHECK(has(error_of<sn::DeviceError>([&] { sn::mean(loaded); }), "astype<float> on an array of doubles"));
  CHECK(has(error_of<sn::DeviceError>([&] { loaded + loaded; }), "astype<float> on an array of doubles"));
  CHECK(sn::astype<float>(sn::transpose(loaded)).to_vector() == Floats{0.1F, 3, 2, 4});

  const auto whole = sn::array<int>({0, 1, 1, 4});
  const auto ends = sn::array<float>({0, 8});
  CHECK((sn::astype<float>(sn::mean(whole)) * 2).item() == 3);
  CHECK(sn::astype<float>(sn::interp(whole, ends, ends / 2)).to_vector() == Floats{0, 0.5, 0.5, 2});
  CHECK(sn::astype<float>(sn::bincount(whole, whole * 0.5F)).to_vector() == Floats{0, 1, 0, 0, 2});
}

TEST_CASE("text that only names fp64 does not need it", "[values]") {
  const DeviceWith device([](sn::Target& target) { target.has_fp64 = false; });
  CHECK(std::abs(sn::pow(sn::array<float>({2}), 2.5).item() - 5.656854) < 1e-5);
  const auto twice = sn::elementwise<float(float)>(
      "x", "return twice(x);", "#ifdef cl_khr_fp64\n#endif\nfloat twice(float x) { return 2 * x; }");
  CHECK(twice(sn::array<float>({2})).item() == 4);
}

TEST_CASE("while one thread's build is held, another records, plans and runs cached work", "[.builds]") {
  const auto x = sn::array<int>({1, 2, 3});
  const auto shared = x * x;
  const auto y = sn::array<int>({4, 5, 6, 7});
  CHECK((y + 1).to_vector() == Ints{5, 6, 7, 8});
  fault_layer().holds_next_build = true;
  Ints slow;
  std::thread builder([&] { slow = (shared - x).to_vector(); });
  while (!fault_layer().is_building) std::this_thread::yield();
  CHECK((y + 2).to_vector() == Ints{6, 7, 8, 9});
  CHECK((x + 2).to_vector() == Ints{3, 4, 5});  // a new plan
  CHECK(fault_layer().is_building.exchange(false));
  builder.join();
  CHECK(slow == Ints{0, 2, 6});
}

TEST_CASE("a plan's kernels are built as one program", "[.builds]") {
  const auto x = sn::array<float>({3, 1, 2});
  const int before = fault_layer().builds;
  CHECK(measure([&] { CHECK(sn::cumsum(sn::sort(x * x)).to_vector() == Floats{1, 5, 14}); }).compiles == 3);
  CHECK(fault_layer().builds == before + 1);
}
