// Checks a launch's arguments against its kernel's parameters, and queues it.

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "api/record.hpp"
#include "opencl/built.hpp"
#include "opencl/command.hpp"
#include "runtime/counters.hpp"
#include "runtime/trace.hpp"

namespace sinter {
namespace detail::opencl {
namespace {

using detail::LaunchArgument;
using Given = LaunchArgument::Kind;
using Declared = Parameter::Kind;

template <class T>
const T& object_of(const LaunchArgument& argument) {
  return *static_cast<const T*>(argument.data);
}

std::string describe(const LaunchArgument& argument) {
  switch (argument.kind) {
    case Given::array: return "an array of " + spelling_of(argument.type);
    case Given::host: return "a host range of " + spelling_of(argument.type);
    case Given::local: return "local memory of " + spelling_of(argument.type);
    case Given::raw: return "a cl_mem";
    case Given::number: return "a number";
    case Given::image: return fmt::format("a {}-D image", Access::state_of(object_of<Image>(argument)).dimensions);
    case Given::sampler: return "a sampler";
    default: return spelling_of(argument.type);
  }
}

/// Vectors and their lanes may stand for each other in memory, and `cl_half` is a `ushort`.
bool elements_suit(const DataType& given, const DataType& declared) {
  if (declared.size == 0) return true;
  if (declared.lanes == 0) return given.lanes > 0 || given.size == declared.size;
  if (given.lanes == 0) return given.size % declared.size == 0;
  return given.element == declared.element || (given.element == DType::u16 && declared.element == DType::f16);
}

bool suits(const LaunchArgument& argument, const Parameter& parameter) {
  if (parameter.kind == Declared::unknown) return true;
  switch (argument.kind) {
    case Given::array:
    case Given::host: return parameter.kind == Declared::global && elements_suit(argument.type, parameter.type);
    case Given::raw:
      return parameter.kind != Declared::value && parameter.kind != Declared::local &&
             parameter.kind != Declared::sampler;
    case Given::local: return parameter.kind == Declared::local && elements_suit(argument.type, parameter.type);
    case Given::sampler: return parameter.kind == Declared::sampler;
    case Given::image:
      return parameter.kind ==
             (Access::state_of(object_of<Image>(argument)).dimensions == 1 ? Declared::image1d : Declared::image2d);
    case Given::number:  // an enum is declared as a struct would be
      return parameter.kind == Declared::value &&
             (parameter.type.lanes == 0 ? parameter.type.size == 0 || parameter.type.size == argument.type.size
                                        : parameter.type.lanes == argument.type.lanes &&
                                              (parameter.type.lanes == 1 || is_float(parameter.type.element)));
    default:
      return parameter.kind == Declared::value &&
             (parameter.type.size == 0 ||
              (parameter.type.size == argument.type.size && parameter.type.lanes == argument.type.lanes &&
               elements_suit(argument.type, parameter.type)));
  }
}

/// The launch's own arguments, apart from the kernel's.
struct Options {
  explicit Options(std::span<const LaunchArgument> all) {
    arguments.reserve(all.size());
    for (const LaunchArgument& each : all) {
      if (each.kind == Given::grid) grid = &object_of<Grid>(each);
      if (each.kind == Given::queue) queue = &Access::state_of(object_of<Queue>(each));
      if (each.kind == Given::after)
        after.events.insert(after.events.end(), object_of<After>(each).events.begin(),
                            object_of<After>(each).events.end());
      if (each.kind < Given::grid) arguments.push_back(&each);
    }
  }

  /// That of the queue, else of the first thing that has one, else the current one.
  runtime::Context& context() const {
    if (queue != nullptr) return queue->context;
    for (const LaunchArgument* each : arguments) {
      if (each->kind == Given::array && object_of<Handle>(*each)) return object_of<Handle>(*each)->context;
      if (each->kind == Given::image) return Access::state_of(object_of<Image>(*each)).context;
    }
    return runtime::current_context();
  }

  const Grid* grid = nullptr;
  const QueueState* queue = nullptr;
  After after;
  std::vector<const LaunchArgument*> arguments;
};

class Launch {
 public:
  Launch(ProgramState& program, const std::string& name, const Options& options)
      : name_(name),
        options_(options),
        context_(options.context()),
        kernel_(program.built_for(context_).kernels.at(name)),
        command_(context_, options.queue, &options.after),
        values_(options.arguments.size()) {}

  Event run() {
    check_arguments();
    choose_range();
    // What is only read comes first, so that a write to the same array knows that it must leave that alone.
    for (const bool writes : {false, true}) {
      for (size_t index = 0; index < values_.size(); ++index) {
        if (options_.arguments[index]->writes == writes) prepare(index);
      }
    }
    const cl::Event event = enqueue();
    for (size_t index = 0; index < values_.size(); ++index) {
      const LaunchArgument& argument = *options_.arguments[index];
      if (argument.kind == Given::host && argument.writes && values_[index].buffer)
        context_.download(*values_[index].buffer, 0, const_cast<void*>(argument.data),
                          static_cast<int64_t>(argument.count * argument.type.size));
    }
    return event() != nullptr ? Event(event()) : Access::marker_when_needed(context_);
  }

 private:
  /// What `clSetKernelArg` takes.
  struct Value {
    size_t size = sizeof(cl_mem);
    const void* data = nullptr;
    std::array<char, 16> bytes{};
    BufferHandle buffer;
    cl::Sampler sampler;
  };

  std::string named(size_t index) const {
    const Parameter& parameter = kernel_.parameters[index];
    if (parameter.kind == Declared::unknown) return fmt::format("{}: parameter {}", name_, index + 1);
    const bool points = parameter.kind == Declared::global || parameter.kind == Declared::local;
    return fmt::format("{}: parameter {} ({}{}{} {})", name_, index + 1,
                       !points                             ? ""
                       : parameter.kind == Declared::local ? "local "
                       : parameter.is_read_only            ? "global const "
                                                           : "global ",
                       parameter.type_name, points ? "*" : "", parameter.name);
  }

  void check_arguments() const {
    const std::vector<Parameter>& parameters = kernel_.parameters;
    if (values_.size() < parameters.size())
      throw Error(fmt::format("{} has no argument: there are {}, for {} parameters", named(values_.size()),
                              values_.size(), parameters.size()));
    if (values_.size() > parameters.size()) {
      throw Error(fmt::format("{} takes no arguments after it, and there are {} for {} parameters",
                              parameters.empty() ? name_ + ": the name" : named(parameters.size() - 1), values_.size(),
                              parameters.size()));
    }
    size_t local_bytes = 0;
    for (size_t index = 0; index < parameters.size(); ++index) {
      const LaunchArgument& argument = *options_.arguments[index];
      if (!suits(argument, parameters[index]))
        throw Error(fmt::format("{} cannot take {}", named(index), describe(argument)));
      if (argument.writes && parameters[index].is_read_only)
        throw Error(fmt::format("{} cannot be written, so pass it with in", named(index)));
      if (argument.kind != Given::local) continue;
      if (argument.count > (kernel_.spare_local_bytes - local_bytes) / argument.type.size) {
        throw DeviceError(fmt::format("{} asks for more local memory than the {} bytes that {} has left", named(index),
                                      kernel_.spare_local_bytes - local_bytes, context_.name()));
      }
      local_bytes += argument.count * argument.type.size;
    }
  }

  int64_t first_size() const {
    for (const LaunchArgument* each : options_.arguments) {
      if (each->kind == Given::array) return detail::size_of(object_of<Handle>(*each));
      if (each->kind == Given::host) return static_cast<int64_t>(each->count);
    }
    throw Error(fmt::format("{}: there is no array to take the range from, so give a Grid", name_));
  }

  void choose_range() {
    const Grid grid = options_.grid != nullptr ? *options_.grid : Grid(first_size());
    const auto fail = [&](std::string_view cause) {
      throw ShapeError(fmt::format("{}: the grid {} with the group {} {}", name_, to_string(grid.items),
                                   to_string(grid.group), cause));
    };
    dimensions_ = grid.items.size();
    if (dimensions_ < 1 || dimensions_ > 3 || (!grid.group.empty() && grid.group.size() != dimensions_))
      fail("must have one to three extents, and as many");
    detail::check_shape(grid.items, name_);
    const bool is_required = kernel_.required_group[0] > 0;
    size_t room = std::bit_floor(std::min<size_t>(kernel_.max_group_size, 256));
    for (size_t axis = 0; axis < dimensions_; ++axis) {
      const auto extent = static_cast<size_t>(grid.items[axis]);
      if (!grid.group.empty() &&
          (grid.group[axis] < 1 || static_cast<size_t>(grid.group[axis]) > kernel_.max_group_size))
        fail("has an empty or too large group");
      // A kernel that is given no group may not test its bounds, so this one divides the extent.
      const size_t dividing =
          std::min(size_t{1} << std::countr_zero(extent | 256), axis == 2 ? std::min<size_t>(room, 64) : room);
      group_[axis] = !grid.group.empty() ? static_cast<size_t>(grid.group[axis])
                     : is_required       ? kernel_.required_group[axis]
                                         : dividing;
      room /= dividing;
      items_[axis] = (extent + group_[axis] - 1) / group_[axis] * group_[axis];
    }
    const size_t size = group_[0] * group_[1] * group_[2];
    if (is_required && group_ != kernel_.required_group)
      fail(fmt::format("does not have the required group {}", to_string(Shape(kernel_.required_group))));
    if (size > kernel_.max_group_size)
      fail(
          fmt::format("has more than the {} items a group that {} allows it", kernel_.max_group_size, context_.name()));
    // A GPU's driver finds other divisors. A CPU's would build the kernel again for each.
    leaves_group_to_driver_ = grid.group.empty() && !is_required && size < 32 && context_.is_gpu();
  }

  void prepare(size_t index) {
    const LaunchArgument& argument = *options_.arguments[index];
    const Parameter& parameter = kernel_.parameters[index];
    Value& value = values_[index];
    switch (argument.kind) {
      case Given::array: {
        auto& variable = const_cast<Handle&>(object_of<Handle>(argument));
        value.buffer = argument.writes          ? command_.write(variable, argument.reads)
                       : parameter.is_read_only ? command_.read(variable)
                                                : command_.read_copy(variable);
        break;
      }
      case Given::host:
        if (const auto bytes = static_cast<int64_t>(argument.count * argument.type.size); bytes > 0) {
          value.buffer = command_.use(context_.allocate(bytes), true);
          if (argument.reads) context_.upload(*value.buffer, argument.data, bytes);
        }
        break;
      case Given::image: {
        const ImageState& image = Access::state_of(object_of<Image>(argument));
        detail::check_same_device(context_, image.context);
        value.buffer = command_.use(image.memory, !parameter.is_read_only);
        break;
      }
      case Given::sampler:
        value.sampler = sampler_for(context_, object_of<Sampler>(argument));
        value.data = &value.sampler();
        break;
      case Given::local: value.size = std::max<size_t>(argument.count, 1) * argument.type.size; break;
      case Given::number: convert_number(index); break;
      default:
        value.data = argument.data;
        if (argument.kind == Given::value) value.size = argument.type.size;
    }
    if (value.buffer) value.data = &value.buffer->memory()();
  }

  void convert_number(size_t index) {
    const LaunchArgument& argument = *options_.arguments[index];
    const DataType& declared = kernel_.parameters[index].type;
    const DataType& type = declared.lanes > 0 ? declared : argument.type;
    const detail::Scalar& number = argument.number;
    const bool is_whole = !number.is_real || number.real == std::trunc(number.real);
    const bool is_plain =
        !number.is_real && (is_inexact(type.element) || detail::side_of_range(number, type.element) == 0);
    if (!is_whole && !is_inexact(type.element))
      throw Error(fmt::format("{}: {} is not a whole number", named(index), number.real));
    Value& value = values_[index];
    const auto width = static_cast<size_t>(size_of(type.element));
    // The parameter's name is worked out only if an error could need it.
    const Bits real = is_inexact(type.element) ? bits_of_real(type.element, detail::to_real(number))
                                               : detail::to_bits(number, type.element, is_plain ? "" : named(index));
    std::memcpy(value.bytes.data(), &real, width);
    if (const Bits imag = bits_of_real(type.element, number.imaginary); type.lanes == 2)
      std::memcpy(&value.bytes[width], &imag, width);
    value.data = value.bytes.data();
    value.size = type.size;
  }

  cl::Event enqueue() {
    runtime::Context::Open& open = context_.open();
    if (items_[0] * items_[1] * items_[2] == 0) return {};
    const double queued = runtime::tracing() ? runtime::trace_clock() : 0;
    std::unique_lock lock(kernel_.mutex);
    for (size_t index = 0; index < values_.size(); ++index) {
      const cl_int status =
          clSetKernelArg(kernel_.kernel(), static_cast<cl_uint>(index), values_[index].size, values_[index].data);
      if (runtime::is_lack_of_resources(status)) runtime::check(status, "setting an argument", open.device);
      if (status != CL_SUCCESS)
        throw Error(fmt::format("{} cannot take {}: OpenCL error {}", named(index),
                                describe(*options_.arguments[index]), status));
    }
    cl::Event event = command_.run(
        [this](cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* done) {
          return clEnqueueNDRangeKernel(queue, kernel_.kernel(), static_cast<cl_uint>(dimensions_), nullptr,
                                        items_.data(), leaves_group_to_driver_ ? nullptr : group_.data(), waits, list,
                                        done);
        },
        "launching a kernel", runtime::tracing());
    lock.unlock();
    ++runtime::counters.launches;
    // Waiting at a mark could wait for ever, if the work is to follow an event that the caller has yet to set.
    open.note_launch(event, false, name_, queued);
    return event;
  }

  const std::string& name_;
  const Options& options_;
  runtime::Context& context_;
  BuiltKernel& kernel_;
  Command command_;
  std::vector<Value> values_;
  size_t dimensions_ = 1;
  std::array<size_t, 3> items_{1, 1, 1}, group_{1, 1, 1};
  bool leaves_group_to_driver_ = false;
};

}  // namespace
}  // namespace detail::opencl

Event Kernel::launch(std::span<const detail::LaunchArgument> arguments) const {
  const opencl::Options options(arguments);
  return opencl::Launch(*program_, name_, options).run();
}

}  // namespace sinter
