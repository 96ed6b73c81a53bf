#include <benchmark/benchmark.h>

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include "baselines.hpp"

namespace {

cl::Device find_device(const std::string& name) {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (device.getInfo<CL_DEVICE_NAME>() == name) return device;
    }
  }
  throw std::runtime_error("no device is named " + name);
}

}  // namespace

void register_bare_launch(const std::string& device_name) {
  const auto measure = [device_name](benchmark::State& state) {
    static const auto& context = *new cl::Context(find_device(device_name));
    const cl::CommandQueue queue(context);
    const cl::Buffer buffer(context, CL_MEM_READ_WRITE, 4);
    cl::Kernel kernel(cl::Program(context, "kernel void mark(global int* flag) { *flag = 1; }", true), "mark");
    kernel.setArg(0, buffer);
    const auto run = [&] {
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
      queue.finish();
    };
    run();
    for (auto iteration : state) {
      static_cast<void>(iteration);
      run();
    }
  };
  benchmark::RegisterBenchmark("small_chain/bare_launch", measure)->UseRealTime()->Unit(benchmark::kMillisecond);
}
