#include "sinter/evaluation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/complex.hpp"
#include "api/evaluation.hpp"
#include "runtime/counters.hpp"
#include "sinter/error.hpp"

namespace sinter {
namespace detail {

void for_each_device(std::span<const Handle* const> arrays,
                     const std::function<void(std::span<const Handle* const>)>& action) {
  std::vector<const Handle*> rest;
  rest.reserve(arrays.size());
  for (const Handle* array : arrays) {
    if (size_of(*array) == 0) continue;
    if (is_complex((*array)->op.type)) {
      rest.insert(rest.end(), {&part_of(*array, 0), &part_of(*array, 1)});
    } else {
      rest.push_back(array);
    }
  }
  for (auto begin = rest.begin(); begin != rest.end();) {
    const runtime::Context* context = &(**begin)->context;
    const auto end =
        std::partition(begin, rest.end(), [&](const Handle* array) { return &(*array)->context == context; });
    action(std::span<const Handle* const>(begin, end));
    begin = end;
  }
}

void eval(std::span<const Handle* const> arrays) { for_each_device(arrays, lazy::evaluate); }

void bring_into_memory(const Handle& array) { for_each_device(std::array{&array}, lazy::bring_into_memory); }

std::string explain(std::span<const Handle* const> arrays) {
  std::string text;
  for_each_device(arrays, [&](std::span<const Handle* const> some) { text += lazy::explain(some); });
  return text.empty() ? lazy::explain({}) : text;
}

void download(const Handle& array, void* values, size_t count, const char* caller) {
  if (static_cast<uint64_t>(size_of(array)) != count) {
    throw ShapeError(fmt::format("{}: an array of shape {} has {} elements, not {}", caller, to_string(shape_of(array)),
                                 size_of(array), count));
  }
  if (count > 0) lazy::download(is_complex(array->op.type) ? interleaved(array) : array, values);
}

}  // namespace detail

using runtime::counters;

void sync() { runtime::finish_all(); }

Stats stats() {
  return {counters.launches,     counters.compiles,   counters.disk_hits,
          counters.bytes_in_use, counters.peak_bytes, counters.bytes_pooled};
}

void reset_stats() {
  counters.launches = counters.compiles = counters.disk_hits = 0;
  counters.peak_bytes = counters.bytes_in_use.load();
}

FastMath::FastMath() : before_(std::exchange(lazy::modes().fast_math, true)) {}
FastMath::~FastMath() { lazy::modes().fast_math = before_; }

Unfused::Unfused() : before_(std::exchange(lazy::modes().unfused, true)) {}
Unfused::~Unfused() { lazy::modes().unfused = before_; }

}  // namespace sinter
