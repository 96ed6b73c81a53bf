#include "opencl/reflection.hpp"

#include <fmt/core.h>

namespace sinter::detail::opencl {
namespace {

Parameter read_parameter(const cl::Kernel& kernel, cl_uint index) {
  // Of SPIR-V, a driver may know some of these, or none.
  bool is_known = true;
  const auto ask = [&]<class T>(cl_kernel_arg_info name, T answer) {
    const cl_int status = kernel.getArgInfo(index, name, &answer);
    if (runtime::is_lack_of_resources(status)) runtime::check_query(status);
    is_known = is_known && status == CL_SUCCESS;
    return answer;
  };
  Parameter parameter{.type_name = ask(CL_KERNEL_ARG_TYPE_NAME, std::string())};
  parameter.name = ask(CL_KERNEL_ARG_NAME, std::string());
  const cl_uint space = ask(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_uint{});
  const cl_uint access = ask(CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_uint{});
  const cl_bitfield qualifiers = ask(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_bitfield{});
  if (!is_known || parameter.type_name.empty()) return {};
  std::string& type = parameter.type_name;
  using Kind = Parameter::Kind;
  if (type.ends_with('*')) {
    type.erase(type.find_last_not_of("* ") + 1);
    parameter.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Kind::local : Kind::global;
    parameter.is_read_only = space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
  } else if (type.find("image") != std::string::npos && access != CL_KERNEL_ARG_ACCESS_NONE) {
    parameter.kind = type.ends_with("image1d_t")   ? Kind::image1d
                     : type.ends_with("image2d_t") ? Kind::image2d
                                                   : Kind::unknown;
    parameter.is_read_only = access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
  } else {
    parameter.kind = type == "sampler_t" ? Kind::sampler : Kind::value;
  }
  parameter.type = built_in_type(type).value_or(DataType());
  return parameter;
}

/// Drivers give a typedef or a struct by its name. A kernel that is added to the source tells what each one is.
void resolve_names(const std::vector<Parameter*>& parameters, runtime::Context::Open& open, const Rebuild& rebuild) {
  const bool has_fp64 = runtime::ask<CL_DEVICE_DOUBLE_FP_CONFIG>(open.device.device) != 0;
  std::vector<DataType> candidates;
  std::string macro = "#define SINTER_WHICH(type) 0";
  for (auto code = static_cast<int>(DType::i8); code <= static_cast<int>(DType::f64); ++code) {
    for (const int lanes : {1, 2, 3, 4, 8, 16}) {
      if (code == static_cast<int>(DType::f64) && !has_fp64) continue;
      const std::string name = spelling_of(DataType{static_cast<DType>(code), lanes});
      candidates.push_back(built_in_type(name).value_or(DataType()));
      macro += fmt::format(" + {} * __builtin_types_compatible_p(type, {})", candidates.size(), name);
    }
  }
  std::string body;
  for (const Parameter* parameter : parameters)
    body += fmt::format("*out++ = (uint2)(sizeof({0}), SINTER_WHICH({0}));\n", parameter->type_name);
  const std::optional<cl::Program> program =
      rebuild(fmt::format("\n{}\nkernel void sinter_probe(global uint2* out) {{\n{}}}\n", macro, body));
  if (!program) return;

  std::vector<cl_uint2> answers(parameters.size());
  const size_t bytes = answers.size() * sizeof(cl_uint2);
  const std::shared_ptr<runtime::Buffer> buffer =
      open.pool.allocate(static_cast<int64_t>(bytes), runtime::Holds::arguments);
  cl_int status = CL_SUCCESS;
  cl::Kernel probe(*program, "sinter_probe", &status);
  if (status == CL_SUCCESS) status = probe.setArg(0, buffer->memory());
  if (status == CL_SUCCESS) status = open.queue.enqueueNDRangeKernel(probe, cl::NullRange, 1, 1);
  if (status == CL_SUCCESS) status = open.queue.enqueueReadBuffer(buffer->memory(), CL_TRUE, 0, bytes, answers.data());
  runtime::check(status, "finding a kernel's types", open.device);
  for (size_t i = 0; i < answers.size(); ++i)
    parameters[i]->type = answers[i].s[1] > 0 ? candidates.at(answers[i].s[1] - 1) : DataType{.size = answers[i].s[0]};
}

}  // namespace

Signatures read_signatures(cl::Program& program, runtime::Context::Open& open, const Rebuild& rebuild) {
  Signatures signatures;
  std::vector<cl::Kernel> kernels;
  if (runtime::ask<CL_PROGRAM_NUM_KERNELS>(program) > 0)
    runtime::check(program.createKernels(&kernels), "listing a program's kernels", open.device);
  std::vector<Parameter*> unresolved;
  for (const cl::Kernel& kernel : kernels) {
    std::vector<Parameter>& parameters = signatures[runtime::ask<CL_KERNEL_FUNCTION_NAME>(kernel)];
    for (cl_uint index = 0, count = runtime::ask<CL_KERNEL_NUM_ARGS>(kernel); index < count; ++index)
      parameters.push_back(read_parameter(kernel, index));
    for (Parameter& parameter : parameters) {
      if (parameter.kind <= Parameter::Kind::local && parameter.type.size == 0 && parameter.type_name != "void")
        unresolved.push_back(&parameter);
    }
  }
  if (!unresolved.empty()) resolve_names(unresolved, open, rebuild);
  return signatures;
}

}  // namespace sinter::detail::opencl
