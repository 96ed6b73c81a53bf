#include "runtime/trace.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <system_error>

#include "base/files.hpp"
#include "base/os.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::runtime {
namespace {

constexpr std::string_view opening =
    "{\"traceEvents\": [\n"
    R"({"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "host"}},)"
    "\n"
    R"({"ph": "M", "name": "process_name", "pid": 2, "args": {"name": "devices"}})";
constexpr std::string_view closing = "\n]}\n";

/// Each addition overwrites the closing brackets and writes them again, so the file is whole whenever the process ends.
void append_to(std::FILE* file, std::string text) {
  text += closing;
  std::fwrite(text.data(), 1, text.size(), file);
  std::fseek(file, -static_cast<long>(closing.size()), SEEK_CUR);
  std::fflush(file);
}

std::FILE* trace_file() {
  static std::FILE* const file = []() -> std::FILE* {
    const char* variable = std::getenv("SINTER_TRACE");
    if (variable == nullptr || *variable == '\0') return nullptr;
    std::string path = variable;
    if (const size_t mark = path.find("%p"); mark != std::string::npos)
      path.replace(mark, 2, std::to_string(os::process_id()));
    std::FILE* opened = os::open(native_path(path), "wb");
    if (opened == nullptr) {
      throw FileError(fmt::format("cannot write SINTER_TRACE={}: {}", path, std::generic_category().message(errno)));
    }
    append_to(opened, std::string(opening));
    return opened;
  }();
  return file;
}

std::string escaped(std::string_view text) {
  std::string json;
  for (const char c : text) {
    const bool is_plain = c != '"' && c != '\\' && c >= ' ' && c <= '~';  // a name need not be UTF-8
    json += is_plain ? std::string(1, c) : fmt::format("\\u{:04x}", static_cast<unsigned char>(c));
  }
  return json;
}

}  // namespace

bool tracing() { return trace_file() != nullptr; }

double trace_clock() {
  using Clock = std::chrono::steady_clock;
  static const Clock::time_point start = Clock::now();
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

void trace_event(std::string_view category, std::string_view name, double start, double duration,
                 std::optional<size_t> device) {
  static std::mutex mutex;
  static std::atomic<size_t> threads;
  thread_local const size_t thread = ++threads;
  const std::scoped_lock lock(mutex);
  append_to(
      trace_file(),
      fmt::format(",\n"
                  R"({{"ph": "X", "cat": "{}", "name": "{}", "ts": {:.3f}, "dur": {:.3f}, "pid": {}, "tid": {}}})",
                  category, escaped(name), start, duration, device ? 2 : 1, device.value_or(thread)));
}

}  // namespace sinter::detail::runtime
