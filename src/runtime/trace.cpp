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

#include "sinter/error.hpp"

namespace sinter::runtime {
namespace {

constexpr std::string_view opening =
    "{\"traceEvents\": [\n"
    R"({"ph": "M", "name": "thread_name", "pid": 1, "tid": 0, "args": {"name": "device"}})";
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
    const char* path = std::getenv("SINTER_TRACE");
    if (path == nullptr || *path == '\0') return nullptr;
    std::FILE* opened = std::fopen(path, "wb");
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
    const bool plain = c != '"' && c != '\\' && static_cast<unsigned char>(c) >= ' ';
    json += plain ? std::string(1, c) : fmt::format("\\u{:04x}", static_cast<int>(c));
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

void trace_event(std::string_view category, std::string_view name, double start, double duration, bool on_device) {
  static std::mutex mutex;
  static std::atomic<int> threads;
  thread_local const int thread = ++threads;
  const std::scoped_lock lock(mutex);
  append_to(trace_file(),
            fmt::format(",\n"
                        R"({{"ph": "X", "cat": "{}", "name": "{}", "ts": {:.3f}, "dur": {:.3f}, "pid": 1, "tid": {}}})",
                        category, escaped(name), start, duration, on_device ? 0 : thread));
}

}  // namespace sinter::runtime
