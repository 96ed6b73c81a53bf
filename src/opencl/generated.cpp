#include <fmt/core.h>

#include "api/evaluation.hpp"
#include "runtime/open.hpp"
#include "sinter/opencl/program.hpp"

namespace sinter {

std::vector<KernelCode> detail::generated_code(std::span<const Handle* const> arrays) {
  std::vector<KernelCode> codes;
  for_each_device(arrays, [&](std::span<const Handle* const> some) {
    runtime::Context& context = (*some[0])->context;
    for (jit::Kernel& kernel : lazy::plan_for(some).kernels) {
      if (kernel.transform) continue;
      std::string binary = context.open().programs.binary_for(kernel.source.text);
      codes.push_back({fmt::format("kernel{}", codes.size() + 1), std::move(kernel.source.text), std::move(binary)});
    }
  });
  return codes;
}

}  // namespace sinter
