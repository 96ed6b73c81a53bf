// An OpenCL layer that fails calls on request, and counts references.

#include "layer.hpp"

#include <algorithm>
#include <cstring>
#include <thread>
#include <tuple>
#include <type_traits>

#include "../layers/entry.hpp"

extern "C" {
FaultLayer sinter_fault_layer;
}

namespace {

FaultLayer& layer = sinter_fault_layer;

cl_int next_status(const char* call) {
  const std::int64_t left = layer.calls_until_fault--;
  if (left > 0 || (left < 0 && !layer.lasting)) return CL_SUCCESS;
  if (left == 0) layer.failed_call = call;
  return layer.lasting ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
}

template <auto entry, class Result, class... Arguments>
void let_fail(const char* name, Result (*)(Arguments...)) {
  static const char* const call = name;
  static Result (*const real)(Arguments...) = own.*entry;
  own.*entry = [](Arguments... arguments) -> Result {
    const std::tuple all(arguments...);
    const cl_int status = next_status(call);
    if constexpr (std::is_same_v<Result, cl_int>) {
      const cl_int result = status == CL_SUCCESS ? real(arguments...) : status;
      if constexpr ((std::is_same_v<Arguments, cl_event*> || ...)) {
        if (result == CL_SUCCESS && std::get<cl_event*>(all) != nullptr) ++layer.references;
      }
      return result;
    } else {
      cl_int* const reported = std::get<sizeof...(Arguments) - 1>(all);
      if (status != CL_SUCCESS && reported != nullptr) *reported = status;
      Result made = status == CL_SUCCESS ? real(arguments...) : nullptr;
      if (made != nullptr && !std::is_same_v<Result, void*>) ++layer.references;
      return made;
    }
  };
}

// These are counted, and never failed: a caller could do nothing about it.
template <auto retain, auto release>
void count_references() {
  own.*retain = [](auto object) { return ++layer.references, (below.*retain)(object); };
  own.*release = [](auto object) { return --layer.references, (below.*release)(object); };
}

cl_int answer_with(const void* value, size_t bytes, void* answer, size_t* written) {
  if (answer != nullptr) std::memcpy(answer, value, bytes);
  if (written != nullptr) *written = bytes;
  return CL_SUCCESS;
}

cl_int describe_device(cl_device_id device, cl_device_info what, size_t size, void* answer, size_t* written) {
  const auto say = [&](const char* text) { return answer_with(text, std::strlen(text) + 1, answer, written); };
  const auto give = [&](auto value) { return answer_with(&value, sizeof(value), answer, written); };
  if (const char* version = std::getenv("POSE_AS_VERSION"); version != nullptr && what == CL_DEVICE_VERSION)
    return say(version);
  if (layer.poses_as_gpu && what == CL_DEVICE_TYPE) return give(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (layer.poses_as_gpu && what == CL_DEVICE_HOST_UNIFIED_MEMORY) return give(cl_bool{CL_FALSE});
  if (layer.poses_as_nvidia && what == CL_DEVICE_EXTENSIONS) return say("cl_nv_device_attribute_query");
  if (layer.poses_as_nvidia && what == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) return give(cl_uint{9});
  return below.clGetDeviceInfo(device, what, size, answer, written);
}

cl_int end_early(cl_command_queue queue, cl_event* event) {
  if (event == nullptr) return CL_SUCCESS;
  cl_context context = nullptr;
  below.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
  *event = below.clCreateUserEvent(context, nullptr);
  return below.clSetUserEventStatus(*event, CL_OUT_OF_RESOURCES);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset, const size_t* items,
              const size_t* group, cl_uint waits, const cl_event* list, cl_event* event) {
  if (group != nullptr && group[0] > layer.max_group_size) return layer.refusal;
  if (group != nullptr) layer.last_group_size = group[0];
  if (layer.ends_next_launch.exchange(false)) return end_early(queue, event);
  return below.clEnqueueNDRangeKernel(queue, kernel, axes, offset, items, group, waits, list, event);
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  ++layer.builds;
  if (layer.holds_next_build.exchange(false)) {
    layer.is_building = true;
    while (layer.is_building) std::this_thread::yield();
  }
  return below.clBuildProgram(program, count, devices, options, notify, data);
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  const cl_int status = below.clCreateKernelsInProgram(program, room, kernels, count);
  if (status == CL_SUCCESS && kernels != nullptr) layer.references += room;
  return status;
}

}  // namespace

void replace_calls() {
  own.clGetDeviceInfo = describe_device;
  own.clEnqueueNDRangeKernel = launch;
  own.clBuildProgram = build;
  own.clCreateKernelsInProgram = create_kernels;

#define COUNT(kind) count_references<&cl_icd_dispatch::clRetain##kind, &cl_icd_dispatch::clRelease##kind>();
#define FAIL(call) let_fail<&cl_icd_dispatch::cl##call>("cl" #call, own.cl##call);
  // clang-format off
  COUNT(Context) COUNT(CommandQueue) COUNT(MemObject) COUNT(Sampler) COUNT(Program) COUNT(Kernel) COUNT(Event)

  FAIL(GetPlatformIDs) FAIL(GetPlatformInfo) FAIL(GetDeviceIDs) FAIL(GetDeviceInfo)
  FAIL(CreateContext) FAIL(CreateCommandQueue) FAIL(GetCommandQueueInfo) FAIL(Flush) FAIL(Finish)
  FAIL(CreateBuffer) FAIL(CreateImage) FAIL(CreateSampler) FAIL(GetMemObjectInfo) FAIL(SetMemObjectDestructorCallback)
  FAIL(CreateProgramWithSource) FAIL(CreateProgramWithBinary) FAIL(BuildProgram) FAIL(GetProgramInfo)
  FAIL(GetProgramBuildInfo) FAIL(CreateKernel) FAIL(CreateKernelsInProgram) FAIL(GetKernelInfo) FAIL(GetKernelArgInfo)
  FAIL(GetKernelWorkGroupInfo) FAIL(SetKernelArg) FAIL(EnqueueNDRangeKernel)
  FAIL(EnqueueReadBuffer) FAIL(EnqueueWriteBuffer) FAIL(EnqueueCopyBuffer) FAIL(EnqueueFillBuffer) FAIL(EnqueueMapBuffer)
  FAIL(EnqueueUnmapMemObject) FAIL(EnqueueCopyBufferToImage) FAIL(EnqueueCopyImageToBuffer)
  FAIL(EnqueueMarkerWithWaitList) FAIL(EnqueueBarrierWithWaitList)
  FAIL(WaitForEvents) FAIL(GetEventInfo) FAIL(GetEventProfilingInfo) FAIL(SetEventCallback)
  // clang-format on
#undef COUNT
#undef FAIL
}
