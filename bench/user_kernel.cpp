// A warm launch of a user's kernel, against the same launch in plain OpenCL. Both set their arguments each time.

#include <benchmark/benchmark.h>

#include <chrono>
#include <sinter/opencl.hpp>

#include "baselines.hpp"

namespace {

namespace sn = sinter;

constexpr const char* axpy_source =
    "kernel void axpy(global float* y, global const float* x, float a) { y[get_global_id(0)] += a * "
    "x[get_global_id(0)]; }";

/// The two take turns, so that a machine's drift touches both alike.
void time_launches(benchmark::State& state) {
  const sn::Program program(axpy_source);
  const auto x = sn::ones<float>({1024});
  auto y = sn::zeros<float>({1024});
  auto raw_y = sn::zeros<float>({1024});
  const sn::Loan lent_x(x), lent_y(sn::inout(raw_y));
  cl_command_queue queue = sn::native_queue(sn::current_device());
  const char* source = axpy_source;
  cl_program raw_program =
      clCreateProgramWithSource(sn::native_context(sn::current_device()), 1, &source, nullptr, nullptr);
  clBuildProgram(raw_program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(raw_program, "axpy", nullptr);

  const auto plain = [&] {
    cl_mem memories[] = {lent_y.get(), lent_x.get()};
    const float a = 2;
    const size_t items = 1024, group = 256;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &memories[0]);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &memories[1]);
    clSetKernelArg(kernel, 2, sizeof(a), &a);
    clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr);
  };
  const auto microseconds = [&](const auto& launch) {
    constexpr int count = 50;
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; ++i) {
      launch();
      clFinish(queue);
    }
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / count;
  };
  const auto ours = [&] { program["axpy"](sn::inout(y), x, 2); };
  microseconds(plain);
  microseconds(ours);
  double plain_total = 0, our_total = 0;
  for (auto iteration : state) {
    static_cast<void>(iteration);
    plain_total += microseconds(plain);
    our_total += microseconds(ours);
  }
  if (!sn::array_equal(y, raw_y)) state.SkipWithError("the two launches disagree");
  state.counters["plain_us"] = {plain_total, benchmark::Counter::kAvgIterations};
  state.counters["sinter_us"] = {our_total, benchmark::Counter::kAvgIterations};
  state.counters["ratio"] = our_total / plain_total;
  clReleaseKernel(kernel);
  clReleaseProgram(raw_program);
}

}  // namespace

void register_user_kernel() { benchmark::RegisterBenchmark("user_kernel/launch", time_launches)->UseRealTime(); }
