// sinter-info: lists the OpenCL devices, says which one sinter chooses and why, and checks that it computes rightly.

#include <algorithm>
#include <cmath>
#include <functional>
#include <sinter/opencl.hpp>

namespace {

namespace sn = sinter;

void describe(std::size_t index, const sn::Device& device, bool with_extensions) {
  const sn::DeviceProperties facts = sn::properties(device);
  const char* kinds[] = {"CPU", "GPU", "accelerator"};
  std::cout << "  " << index << ": " << facts.name << " (" << kinds[static_cast<int>(facts.kind)] << ")";
  if (facts.same_as) std::cout << ", the same hardware as " << *facts.same_as;
  std::cout << "\n     " << facts.version << ", driver " << facts.driver << "\n     " << facts.compute_units
            << " compute units, groups of up to " << facts.max_group_size << ", " << (facts.memory_bytes >> 20)
            << " MiB of memory, arrays of up to " << (facts.max_buffer_bytes >> 20) << " MiB, "
            << (facts.local_memory_bytes >> 10) << " KiB of local memory\n    ";
  for (const auto& [feature, offered] : {std::pair("double", facts.has_fp64),
                                         {"half arithmetic", facts.has_fp16},
                                         {"images", facts.has_images},
                                         {"SPIR-V", facts.takes_spirv},
                                         {"out-of-order queues", facts.runs_out_of_order}}) {
    std::cout << ' ' << feature << (offered ? ": yes;" : ": no;");
  }
  std::cout << ' ' << facts.extensions.size() << " extensions\n";
  for (std::size_t i = 0; with_extensions && i < facts.extensions.size(); ++i)
    std::cout << "       " << facts.extensions[i] << '\n';
}

bool self_check() {
  constexpr int count = 100003;
  const std::pair<const char*, std::function<bool()>> checks[] = {
      {"arithmetic and a reduction",
       [] { return sn::sum(2 * sn::arange<int>(count) + 1).item() == std::int64_t{count} * count; }},
      {"elementary functions",
       [] {
         const auto x = sn::linspace<float>(-20, 20, count);
         return sn::allclose(sn::pow(sn::sin(x), 2) + sn::pow(sn::cos(x), 2), sn::exp(x) * sn::exp(-x));
       }},
      {"random numbers", [] { return sn::Generator(0).bits({1}).item() == 0x6627e8d5; }},
      {"a sort",
       [] { return sn::array_equal(sn::sort(sn::arange<int>(count) * 7919 % count), sn::arange<int>(count)); }},
      {"a kernel of your own", [] {
         std::vector<int> values(100);
         sn::Program("kernel void number(global int* a) { a[get_global_id(0)] = get_global_id(0); }")["number"](
             sn::out(values));
         return values == sn::arange<int>(100).to_vector();
       }}};
  bool all_passed = true;
  for (const auto& [name, check] : checks) {
    const bool passed = check();
    std::cout << "  " << name << (passed ? ": right" : ": WRONG") << std::endl;
    all_passed = all_passed && passed;
  }
  return all_passed;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string option = argc > 1 ? argv[1] : "";
  if (argc > 2 || (argc == 2 && option != "--extensions")) {
    (option == "--help" ? std::cout : std::cerr) << "usage: sinter-info [--extensions]\nLists the OpenCL devices, and "
                                                    "checks the one that SINTER_DEVICE names or that sinter chooses.\n";
    return option == "--help" ? 0 : 2;
  }
  const std::vector<sn::Device> all = sn::devices();
  const auto index_of = [&](const sn::Device& device) {
    return static_cast<std::size_t>(std::find(all.begin(), all.end(), device) - all.begin());
  };
  for (const sn::Platform& platform : sn::platforms()) {
    std::cout << platform.name << ", " << platform.version << '\n';
    for (const sn::Device& device : platform.devices) describe(index_of(device), device, argc == 2);
    for (const auto& [name, reason] : platform.passed_over)
      std::cout << "  " << name << " is passed over: " << reason << '\n';
  }
  const sn::Device chosen = sn::current_device();
  std::cout << "\nsinter chooses " << index_of(chosen) << ", " << chosen.name() << ": " << sn::why_chosen() << ".\n";
  return self_check() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "sinter-info: " << error.what() << '\n';
  return 1;
}
