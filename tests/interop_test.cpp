// Devices, further queues, and memory that is shared with other OpenCL code.

#include <future>
#include <sinter/opencl.hpp>
#include <thread>

#include "support.hpp"

namespace {

/// A driver may count its own commands' references, and drop them only after it has reported the commands complete.
/// So a count above one is asked for again, until it falls or is plainly there to stay.
cl_uint lasting_references_to(cl_mem memory) {
  cl_uint count = 0;
  for (int tries = 0; tries < 1000; ++tries) {
    REQUIRE(clGetMemObjectInfo(memory, CL_MEM_REFERENCE_COUNT, sizeof(count), &count, nullptr) == CL_SUCCESS);
    if (count == 1) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return count;
}

}  // namespace

TEST_CASE("devices answer typed queries", "[opencl]") {
  const sn::Device device = sn::current_device();
  const sn::DeviceProperties facts = sn::properties(device);
  CHECK(sn::query<std::string>(device, CL_DEVICE_NAME) == facts.name);
  CHECK(sn::query<std::vector<std::size_t>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES)[2] ==
        static_cast<std::size_t>(facts.max_group_extents[2]));
  CHECK(static_cast<int>(sn::query<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)) == facts.compute_units);
  CHECK(has(error_of<sn::Error>([&] { sn::query<char>(device, CL_DEVICE_MAX_COMPUTE_UNITS); }), "has 4 bytes"));
  CHECK(facts.has_extension("cl_khr_fp64") == facts.has_fp64);
  const std::vector<sn::Device> alike = sn::devices(facts.kind);
  CHECK(std::count(alike.begin(), alike.end(), device) == 1);
}

TEST_CASE("work on other queues stays in order with lazy work", "[opencl]") {
  const sn::QueueOrder order = GENERATE(sn::QueueOrder::in_order, sn::QueueOrder::out_of_order);
  const sn::Queue first(order), second(order);
  const sn::Kernel step = sn::Program(
      "kernel void step_on(global uint* a, uint k) { a[get_global_id(0)] = 3 * a[get_global_id(0)] + k; }")["step_on"];
  constexpr std::size_t size = 1 << 19;
  const std::vector<unsigned> ones(size, 1);
  std::vector<std::vector<unsigned>> seen(12, std::vector<unsigned>(size));
  std::vector<unsigned> expected{1};
  sn::Array<unsigned> a, copy;
  first.upload(ones, a);
  for (unsigned round = 0; round < seen.size(); ++round) {
    step(first, sn::inout(a), round);
    step(second, sn::inout(a), 7);
    first.download(a, seen[round]);
    a = a * 5;  // in place, once the download has read it
    sn::eval(a);
    second.copy(a, copy);
    a = copy;
    expected.push_back(5 * (3 * (3 * expected.back() + round) + 7));
  }
  sn::sync();
  for (std::size_t round = 0; round < seen.size(); ++round) {
    CHECK(std::all_of(seen[round].begin(), seen[round].end(),
                      [&](unsigned value) { return 5 * value == expected[round + 1]; }));
  }
  CHECK(sn::all(a == expected.back()).item());
}

TEST_CASE("an event waits for others, calls back and is timed", "[opencl]") {
  const sn::Queue queue;
  const sn::Kernel mark = sn::Program("kernel void mark(global int* a) { a[get_global_id(0)] = 1; }")["mark"];
  auto a = stored(sn::zeros<int>(64));
  cl_event gate = clCreateUserEvent(sn::native_context(sn::current_device()), nullptr);
  const sn::Event done = mark(queue, sn::After{sn::Event(gate)}, sn::out(a));
  std::promise<bool> told;
  done.on_completion([&](bool succeeded) { told.set_value(succeeded); });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  CHECK(!done.is_done());
  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  CHECK(told.get_future().get());
  const sn::Event::Times times = done.times();
  CHECK((times.queued <= times.start && times.start <= times.end && times.end > 0));
  CHECK(sn::sum(a).item() == 64);
  CHECK(has(error_of<sn::Error>([&] { mark(sn::out(a)).times(); }), "keeps no times"));
}

TEST_CASE("raw buffers go out and come in with flat memory and their counts as before", "[opencl]") {
  cl_command_queue queue = sn::native_queue(sn::current_device());
  constexpr std::size_t size = 300001;  // so that it ends within a packet, and is large enough to be worked on in place
  cl_mem own =
      clCreateBuffer(sn::native_context(sn::current_device()), CL_MEM_READ_WRITE, size * sizeof(int), nullptr, nullptr);
  auto a = stored(sn::zeros<int>(size));
  const auto round_trip = [&] {
    const sn::Loan lent(a);
    REQUIRE(clEnqueueCopyBuffer(queue, lent.get(), own, 0, 0, size * sizeof(int), 0, nullptr, nullptr) == CL_SUCCESS);
    a = sn::wrap<int>(own, {size}) + 1;
    sn::eval(a);
  };
  for (int round = 0; round < 2; ++round) round_trip();
  sn::sync();
  const sn::Stats before = sn::stats();
  for (int round = 2; round < 1000; ++round) round_trip();
  sn::sync();
  CHECK(sn::stats().bytes_in_use == before.bytes_in_use);
  CHECK(sn::stats().bytes_pooled == before.bytes_pooled);
  CHECK(lasting_references_to(own) == 1);
  CHECK(a(-1).item() == 1000);
  CHECK(sn::wrap<int>(own, {size})(-1).item() == 999);
  CHECK(has(error_of<sn::ShapeError>([&] { sn::wrap<int>(own, {size + 1}); }), "takes 1200008 bytes"));
  clReleaseMemObject(own);
}

TEST_CASE("sinter works in a caller's context and queue", "[opencl]") {
  cl_device_id id = sn::native_device(sn::current_device());
  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, id, 0, nullptr);
  Floats values{1, 2, 3};
  cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(float) * 3, values.data(), nullptr);
  CHECK(has(error_of<sn::DeviceError>([&] { sn::wrap<float>(memory, {3}); }), "adopt its own"));
  const sn::Program program("kernel void negate(global float* a) { a[get_global_id(0)] *= -1; }");

  const sn::Device adopted = sn::adopt(context, queue);
  CHECK(sn::adopt(context, queue) == adopted);
  CHECK(sn::native_queue(adopted) == queue);
  const sn::DeviceScope scope(adopted);
  const auto original = sn::wrap<float>(memory, {3});
  auto a = sn::wrap<float>(memory, {3});
  clReleaseMemObject(memory);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  program["negate"](sn::inout(a));
  CHECK((a * 2 + original).to_vector() == Floats{-1, -2, -3});
}

TEST_CASE("releasing the caches frees the pool, and all goes on working", "[opencl]") {
  const sn::Kernel mark = sn::Program("kernel void mark(global int* a) { a[get_global_id(0)] = 1; }")["mark"];
  auto kept = sn::array(Ints(1 << 21, 2));
  const auto pending = kept * 3;
  CHECK(sn::sum(stored(kept + 1)).item() == 3 << 21);
  CHECK(sn::stats().bytes_pooled > 0);
  sn::release_cached_resources();
  CHECK(sn::stats().bytes_pooled == 0);
  mark(sn::out(kept));
  CHECK(builds(measure([&] { CHECK(sn::sum(stored(kept + 1)).item() == 2 << 21); })) > 0);
  CHECK(pending.to_vector().back() == 6);
}
