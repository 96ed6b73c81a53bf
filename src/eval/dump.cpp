#include "eval/dump.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cstdlib>

#include "base/files.hpp"
#include "sinter/error.hpp"

namespace sinter::lazy {
namespace {

const std::string& dump_folder() {
  static const char* const variable = std::getenv("SINTER_DUMP");
  static const std::string& folder = *new std::string(variable != nullptr ? variable : "");
  return folder;
}

/// The first that does not exist yet, so that no earlier run's dump is lost or mixed with this one.
std::string new_plan_folder() {
  static std::atomic<int> plans;
  std::error_code error;
  std::filesystem::create_directories(native_path(dump_folder()), error);
  while (!error) {
    std::string folder = fmt::format("{}/plan-{:04}", dump_folder(), ++plans);
    if (std::filesystem::create_directory(native_path(folder), error)) return folder;
  }
  throw FileError(fmt::format("cannot write SINTER_DUMP={}: {}", dump_folder(), error.message()));
}

}  // namespace

bool is_dumping() { return !dump_folder().empty(); }

void dump(const jit::Tape& tape, const jit::Plan& plan) {
  const std::string folder = new_plan_folder();
  write_whole_file(folder + "/tape.txt", {to_string(tape)});
  write_whole_file(folder + "/rolled.txt", {plan.rolled_tape});
  write_whole_file(folder + "/plan.txt", {to_string(plan)});
  int kernels = 0;
  for (const jit::Kernel& kernel : plan.kernels) {
    const std::string stem = fmt::format("{}/kernel-{:03}", folder, ++kernels);
    int passes = 0;
    for (const auto& [pass, text] : kernel.dumps)
      write_whole_file(fmt::format("{}-{}-{}.txt", stem, ++passes, pass), {text});
    if (!kernel.source.text.empty()) write_whole_file(stem + ".cl", {kernel.source.text});
  }
}

}  // namespace sinter::lazy
