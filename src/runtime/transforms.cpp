#include "runtime/transforms.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/counters.hpp"
#include "runtime/trace.hpp"
#include "sinter/error.hpp"

#ifdef SINTER_HAS_VKFFT

#include <clocale>

namespace sinter::detail::runtime {
namespace {

/// While it lives, it builds the programs that VkFFT writes on this thread. VkFFT's own way to keep binaries takes them
/// for text, and so loses them.
class TransformBuilder {
 public:
  explicit TransformBuilder(Programs& programs) : programs_(programs) { current = this; }
  ~TransformBuilder() {
    current = nullptr;
    freelocale(uselocale(old_locale_));
  }
  TransformBuilder(const TransformBuilder&) = delete;
  TransformBuilder& operator=(const TransformBuilder&) = delete;

  /// No exception may pass through VkFFT.
  cl_program build(const char* text, cl_int& status) noexcept try {
    const Source source{std::string("#define VkFFT_main fused\n") + text, {}};
    cl::Program program = kernels.emplace_back(programs_.get({&source, 1})[0])->program->program;
    status = CL_SUCCESS;
    return std::exchange(program(), nullptr);
  } catch (...) {
    failure = std::current_exception();
    status = CL_BUILD_PROGRAM_FAILURE;
    return nullptr;
  }

  static inline thread_local TransformBuilder* current = nullptr;
  std::vector<std::shared_ptr<BuiltKernel>> kernels;
  std::exception_ptr failure;

 private:
  Programs& programs_;
  /// VkFFT prints numbers, for which it would set the locale of all threads.
  locale_t old_locale_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
};

}  // namespace
}  // namespace sinter::detail::runtime

#define clCreateProgramWithSource(context, count, texts, lengths, status) \
  sinter::detail::runtime::TransformBuilder::current->build(*(texts), *(status))
#define clBuildProgram(...) CL_SUCCESS
#define clCreateKernel(program, name, status) clCreateKernel(program, "fused", status)
#define setlocale(category, name) setlocale(category, nullptr)
#define VKFFT_BACKEND 3
#include <vkFFT.h>
#undef clCreateProgramWithSource
#undef clBuildProgram
#undef clCreateKernel
#undef setlocale

#endif

namespace sinter::detail::runtime {

void Transforms::release() {
  const std::scoped_lock lock(mutex_);
  known_.clear();
}

#ifdef SINTER_HAS_VKFFT

bool has_fft() { return true; }

class Transforms::Application {
 public:
  Application(const Transform& transform, const DeviceInfo& device, const cl::Context& context, Programs& programs)
      : transform_(transform), device_(device.device()), context_(context()), name_(device.name) {
    VkFFTConfiguration wanted{};
    wanted.device = &device_;
    wanted.context = &context_;
    wanted.FFTdim = transform.extents.size();
    std::reverse_copy(transform.extents.begin(), transform.extents.end(), wanted.size);
    wanted.numberBatches = static_cast<uint64_t>(transform.batches);
    wanted.doublePrecision = transform.type == DType::f64;
    // Tables are more exact than a GPU's own sine. But one for a long axis is as long, and costs a pass over memory.
    constexpr int64_t longest_table = 1 << 19;
    wanted.useLUT =
        !device.is_gpu || *std::max_element(transform.extents.begin(), transform.extents.end()) <= longest_table;
    wanted.normalize = 1;
    (transform.is_inverse ? wanted.makeInversePlanOnly : wanted.makeForwardPlanOnly) = 1;
    wanted.isInputFormatted = wanted.userTempBuffer = 1;
    wanted.inputBuffer = &input_;
    wanted.buffer = &result_;
    wanted.tempBuffer = &scratch_;
    bytes_ = bytes_of(element_count(transform.extents));
    wanted.inputBufferSize = wanted.bufferSize = &bytes_;
    most_scratch_bytes_ = 4 * bytes_;
    wanted.tempBufferSize = &most_scratch_bytes_;

    TransformBuilder builder(programs);
    const VkFFTResult result = initializeVkFFT(&application_, wanted);
    if (builder.failure) std::rethrow_exception(builder.failure);
    check_result(result, "plan");
    yet_to_run_ = std::move(builder.kernels);
  }
  ~Application() { deleteVkFFT(&application_); }
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;

  void run(cl_mem input, cl_mem result, Pool& pool, cl_command_queue queue, Programs& programs) {
    const VkFFTPlan& plan = transform_.is_inverse ? *application_.localFFTPlan_inverse : *application_.localFFTPlan;
    // An axis that takes several passes goes through scratch memory, where a length with a large prime factor is
    // padded.
    uint64_t scratch_bytes = 0;
    for (size_t axis = 0; axis < transform_.extents.size(); ++axis) {
      const uint64_t* padded = plan.actualFFTSizePerAxis[axis];
      const uint64_t passes = plan.numAxisUploads[axis];
      if (passes > 1)
        scratch_bytes = std::max(scratch_bytes, bytes_of(static_cast<int64_t>(padded[0] * padded[1] * padded[2])));
      counters.launches += static_cast<int64_t>(application_.useBluesteinFFT[axis] != 0 ? 2 * passes - 1 : passes);
    }
    const std::shared_ptr<Buffer> scratch =
        scratch_bytes > 0 ? pool.allocate(static_cast<int64_t>(scratch_bytes), Holds::array) : nullptr;

    const std::scoped_lock lock(mutex_);
    input_ = input;
    result_ = result;
    scratch_ = scratch ? scratch->memory()() : result;
    VkFFTLaunchParams launch{};
    launch.commandQueue = &queue;
    check_result(VkFFTAppend(&application_, transform_.is_inverse ? 1 : -1, &launch), "run");
    for (const std::shared_ptr<BuiltKernel>& kernel : std::exchange(yet_to_run_, {})) {
      const std::scoped_lock kernel_lock(kernel->mutex);
      if (kernel->is_unsaved && clFinish(queue) == CL_SUCCESS) programs.note_first_run(*kernel);
    }
  }

 private:
  uint64_t bytes_of(int64_t elements) const {
    return static_cast<uint64_t>(transform_.batches * elements * 2 * size_of(transform_.type));
  }

  void check_result(VkFFTResult result, const char* action) const {
    if (result == VKFFT_SUCCESS) return;
    throw DeviceError(fmt::format("VkFFT could not {} a transform of the shape {} on {}: its error is {}", action,
                                  to_string(transform_.extents), name_, static_cast<int>(result)));
  }

  Transform transform_;
  // VkFFT keeps pointers to all of these.
  cl_device_id device_;
  cl_context context_;
  cl_mem input_ = nullptr, result_ = nullptr, scratch_ = nullptr;
  uint64_t bytes_, most_scratch_bytes_;

  std::string name_;
  std::mutex mutex_;
  VkFFTApplication application_{};
  std::vector<std::shared_ptr<BuiltKernel>> yet_to_run_;
};

std::shared_ptr<Transforms::Application> Transforms::find(const Transform& transform) {
  // Each holds its programs, and tables of up to the size of one transform.
  constexpr size_t max_applications = 64;
  const std::string name = fmt::format("{} {} {} {}", name_of(transform.type), transform.batches,
                                       to_string(transform.extents), transform.is_inverse);
  std::unique_lock lock(mutex_);
  const auto known = std::find_if(known_.begin(), known_.end(), [&](const auto& each) { return each.first == name; });
  if (known != known_.end()) {
    known_.splice(known_.begin(), known_, known);
    return known->second;
  }
  lock.unlock();

  const TraceSpan span("build", "plan a Fourier transform");
  auto made = std::make_shared<Application>(transform, device_, context_, programs_);

  lock.lock();
  if (known_.size() == max_applications) known_.pop_back();
  return known_.emplace_front(name, std::move(made)).second;
}

void Transforms::run(const Transform& transform, const cl::Buffer& input, const cl::Buffer& result, Pool& pool,
                     const cl::CommandQueue& queue) {
  find(transform)->run(input(), result(), pool, queue(), programs_);
}

#else

bool has_fft() { return false; }

std::shared_ptr<Transforms::Application> Transforms::find(const Transform& /*transform*/) {
  throw DeviceError("sinter was built without VkFFT");
}

void Transforms::run(const Transform& transform, const cl::Buffer& /*input*/, const cl::Buffer& /*result*/,
                     Pool& /*pool*/, const cl::CommandQueue& /*queue*/) {
  find(transform);
}

#endif

}  // namespace sinter::detail::runtime
