#include "sinter/evaluation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <ostream>

#include "api/complex.hpp"
#include "api/evaluation.hpp"
#include "base/containers.hpp"
#include "eval/pending.hpp"
#include "runtime/counters.hpp"
#include "sinter/error.hpp"

namespace sinter {
namespace detail {

void for_each_device(std::span<const Handle* const> arrays,
                     const std::function<void(std::span<const Handle* const>)>& action) {
  std::vector<const Handle*> rest;
  std::list<Handle> parts;
  rest.reserve(arrays.size());
  for (const Handle* array : arrays) {
    if (size_of(*array) == 0) continue;
    if (is_complex((*array)->op.type)) {
      rest.insert(rest.end(), {&parts.emplace_back(part_of(*array, 0)), &parts.emplace_back(part_of(*array, 1))});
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

void eval(std::span<const Handle* const> arrays) {
  if (!any_of(arrays, [](const Handle* array) { return *array && is_complex((*array)->op.type); }))
    return for_each_device(arrays, lazy::evaluate);
  // Parts that lie in turn in one array stay there, where a transform or the host can take them as they are.
  std::vector<Handle> wanted;
  for (const Handle* array : arrays) {
    const Handle source = *array && is_complex((*array)->op.type) ? interleaved_source(*array) : nullptr;
    wanted.push_back(source ? source : *array);
  }
  for_each_device(lazy::addresses_of(wanted), lazy::evaluate);
}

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

std::ostream& operator<<(std::ostream& out, const Stats& stats) {
  return out << fmt::format("{} launches, {} compiles, {} disk hits; {} bytes in use, {} at the peak, {} pooled",
                            stats.launches, stats.compiles, stats.disk_hits, stats.bytes_in_use, stats.peak_bytes,
                            stats.bytes_pooled);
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
