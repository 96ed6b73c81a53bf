#include "sinter/opencl/image.hpp"

#include <fmt/core.h>

#include "base/containers.hpp"
#include "opencl/command.hpp"

namespace sinter {
namespace {

constexpr std::array<size_t, 3> image_origin{};

cl_channel_type channel_type(DType type, Texels texels) {
  const bool fractions = texels == Texels::normalized;
  switch (type) {
    case DType::f32: return CL_FLOAT;
    case DType::f16: return CL_HALF_FLOAT;
    case DType::u8: return fractions ? CL_UNORM_INT8 : CL_UNSIGNED_INT8;
    case DType::i8: return fractions ? CL_SNORM_INT8 : CL_SIGNED_INT8;
    case DType::u16: return fractions ? CL_UNORM_INT16 : CL_UNSIGNED_INT16;
    case DType::i16: return fractions ? CL_SNORM_INT16 : CL_SIGNED_INT16;
    case DType::u32: return CL_UNSIGNED_INT32;
    case DType::i32: return CL_SIGNED_INT32;
    default: throw Error(fmt::format("Image: it cannot hold {}; use astype", name_of(type)));
  }
}

}  // namespace

Image::Image(const detail::Handle& array, size_t dimensions, Texels texels) {
  const Shape& shape = array->op.shape;
  const int64_t channels = shape.size() == dimensions + 1 ? shape[dimensions] : shape.size() == dimensions ? 1 : 0;
  if ((channels != 1 && channels != 2 && channels != 4) || array->op.size() == 0) {
    throw ShapeError(fmt::format("Image: the shape {} is not that of a {}-D image with 1, 2 or 4 channels",
                                 to_string(shape), dimensions));
  }
  runtime::Context::Open& open = array->context.open();
  if (runtime::ask<CL_DEVICE_IMAGE_SUPPORT>(open.device.device) == 0)
    throw DeviceError(fmt::format("{} has no images", open.device.name));
  const cl_image_format format{static_cast<cl_channel_order>(channels == 1   ? CL_R
                                                             : channels == 2 ? CL_RG
                                                                             : CL_RGBA),
                               channel_type(array->op.type, texels)};
  const std::array<size_t, 3> region{static_cast<size_t>(shape[dimensions - 1]),
                                     dimensions == 2 ? static_cast<size_t>(shape[0]) : 1, 1};
  const size_t widest = runtime::ask<CL_DEVICE_IMAGE2D_MAX_WIDTH>(open.device.device);
  const size_t highest = runtime::ask<CL_DEVICE_IMAGE2D_MAX_HEIGHT>(open.device.device);
  if (region[0] > widest || region[1] > highest) {
    throw DeviceError(fmt::format("Image: the shape {} is larger than the {} by {} that {} allows", to_string(shape),
                                  highest, widest, open.device.name));
  }
  cl_image_desc description{};
  description.image_type = dimensions == 1 ? CL_MEM_OBJECT_IMAGE1D : CL_MEM_OBJECT_IMAGE2D;
  description.image_width = region[0];
  description.image_height = region[1];
  cl_int status = CL_SUCCESS;
  cl::Buffer memory(clCreateImage(open.context(), CL_MEM_READ_WRITE, &format, &description, nullptr, &status));
  if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED || status == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR) {
    throw DeviceError(
        fmt::format("{} has no images with {} channels of {}", open.device.name, channels, name_of(array->op.type)));
  }
  runtime::check(status, "creating an image", open.device);
  state_ = std::make_shared<opencl::ImageState>(opencl::ImageState{
      array->context, std::make_shared<runtime::Buffer>(std::move(memory)), array->op.type, shape, dimensions, region});

  opencl::Command command(array->context, nullptr, nullptr);
  cl_mem source = opencl::memory_of(command.read(array));
  command.run(
      [&](cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event) {
        return clEnqueueCopyBufferToImage(queue, source, native(), 0, image_origin.data(), region.data(), waits, list,
                                          event);
      },
      "filling an image");
}

cl_mem Image::native() const { return opencl::memory_of(state_->memory); }

detail::Handle Image::contents(DType type) const {
  if (type != state_->type)
    throw Error(fmt::format("to_array: the image holds {}, not {}", name_of(state_->type), name_of(type)));
  detail::Handle array;
  opencl::Command command(state_->context, nullptr, nullptr);
  command.use(state_->memory, false);
  cl_mem target = opencl::memory_of(command.write_new(array, type, state_->shape));
  command.run(
      [&](cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event) {
        return clEnqueueCopyImageToBuffer(queue, native(), target, image_origin.data(), state_->region.data(), 0, waits,
                                          list, event);
      },
      "reading an image");
  return array;
}

cl::Sampler opencl::sampler_for(runtime::Context& context, const Sampler& sampler) {
  static constexpr cl_addressing_mode modes[] = {CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP_TO_EDGE, 0,
                                                 CL_ADDRESS_MIRRORED_REPEAT, CL_ADDRESS_REPEAT};
  if (sampler.border == Border::reflect) throw Error("Sampler: OpenCL has no reflect border; symmetric is the nearest");
  if (sampler.border > Border::reflect && !sampler.normalized)
    throw Error("Sampler: wrap and symmetric need normalized coordinates");
  const cl_addressing_mode mode = modes[static_cast<size_t>(sampler.border)];
  const cl_filter_mode filter = sampler.interpolation == Interpolation::linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
  runtime::Context::Open& open = context.open();
  const std::lock_guard lock(open.mutex);
  cl::Sampler& kept = open.samplers[{sampler.normalized, mode, filter}];
  if (kept() == nullptr) {
    cl_int status = CL_SUCCESS;
    kept = cl::Sampler(open.context, sampler.normalized ? CL_TRUE : CL_FALSE, mode, filter, &status);
    runtime::check(status, "creating a sampler", context.device());
  }
  return kept;
}

}  // namespace sinter
