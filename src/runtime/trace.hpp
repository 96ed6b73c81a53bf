#pragma once

// The timeline that `SINTER_TRACE` asks for, in the JSON format that Perfetto reads.

#include <optional>
#include <string_view>

namespace sinter::detail::runtime {

bool tracing();

/// Microseconds since the trace began.
double trace_clock();

/// Each device has a track, by its number, and so does each thread.
void trace_event(std::string_view category, std::string_view name, double start, double duration,
                 std::optional<size_t> device = {});

/// Traces its own lifetime.
class TraceSpan {
 public:
  TraceSpan(std::string_view category, std::string_view name)
      : category_(category), name_(name), start_(tracing() ? trace_clock() : -1) {}
  ~TraceSpan() {
    if (start_ >= 0) trace_event(category_, name_, start_, trace_clock() - start_);
  }
  TraceSpan(const TraceSpan&) = delete;
  TraceSpan& operator=(const TraceSpan&) = delete;

 private:
  std::string_view category_, name_;
  double start_;
};

}  // namespace sinter::detail::runtime
