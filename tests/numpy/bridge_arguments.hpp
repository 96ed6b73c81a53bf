#pragma once

// What turns a command's words into a call of a typed function, and its results into arrays for Python.

#include <functional>
#include <sstream>

#include "bridge.hpp"

namespace bridge {

namespace sn = sinter;
using Results = std::vector<Typed>;
using Words = std::vector<std::string>;

struct Arguments {
  const Typed& array(size_t i) const { return arrays.at(std::stoi(words[i].substr(1))); }
  bool is_array(size_t i) const { return words[i][0] == '@'; }
  bool is_none(size_t i) const { return words[i] == "None"; }
  std::int64_t integer(size_t i) const { return std::stoll(words[i]); }
  double real(size_t i) const { return std::strtod(words[i].c_str(), nullptr); }
  bool flag(size_t i) const { return words[i] == "True"; }
  sn::KeepDims keep(size_t i) const { return {flag(i)}; }
  sn::Axes axes(size_t i) const { return is_none(i) ? sn::Axes(sn::none) : sn::Axes(shape(i)); }
  std::optional<sn::Interval> range(size_t i) const {
    return is_none(i) ? std::nullopt : std::optional(sn::Interval(real(i), real(i + 1)));
  }
  sn::Array<std::int64_t> indices(size_t i) const { return as<std::int64_t>(i); }
  sn::Array<double> reals(size_t i) const { return as<double>(i); }
  char character(size_t i) const { return static_cast<char>(integer(i)); }

  sn::Shape shape(size_t i) const {
    sn::Shape shape;
    std::istringstream list(words[i]);
    for (std::string item; std::getline(list, item, ',');) {
      if (!item.empty()) shape.push_back(std::stoll(item));
    }
    return shape;
  }

  std::vector<std::int64_t> integers(size_t i) const {
    const sn::Shape all = shape(i);
    return {all.begin(), all.end()};
  }

  sn::TextLayout layout(size_t i) const {
    return {character(i), character(i + 1), '#', integer(i + 2), integers(i + 3), static_cast<int>(integer(i + 4)),
            flag(i + 5)};
  }

  template <class T>
  sn::Array<T> as(size_t i) const {
    if (array(i).type != sn::detail::dtype_of<T>) throw std::logic_error("the bridge does not take this type here");
    return sn::detail::wrap<T>(array(i).handle);
  }

  const Words& words;
};

template <class... T>
Results listed(const sn::Array<T>&... each) {
  return {Typed{sn::detail::share(each), sn::detail::dtype_of<T>}...};
}
inline Results listed(bool answer) { return listed(sn::full<bool>({}, answer)); }

template <class T>
Results listed(const std::vector<sn::Array<T>>& all) {
  Results results;
  for (const sn::Array<T>& each : all) results.push_back(listed(each)[0]);
  return results;
}

template <class Record>
Results listed_pair(const Record& record) {
  const auto& [first, second] = record;
  return listed(first, second);
}

template <class Record>
Results listed_triple(const Record& record) {
  const auto& [first, second, third] = record;
  return listed(first, second, third);
}

template <class Record>
Results listed_four(const Record& record) {
  const auto& [first, second, third, fourth] = record;
  return listed(first, second, third, fourth);
}

/// Calls `function` with the array as whichever of the types it has.
template <class... T, class Function>
Results with_one_of(const Typed& array, const Function& function) {
  Results results;
  const auto attempt = [&]<class U>(U* /*type*/) {
    if constexpr (std::is_invocable_v<Function, sn::Array<U>>) {
      if (array.type != sn::detail::dtype_of<U>) return false;
      results = function(sn::detail::wrap<U>(array.handle));
      return true;
    } else {
      return false;
    }
  };
  if (!(attempt(static_cast<T*>(nullptr)) || ...)) throw std::invalid_argument("the types are refused");
  return results;
}

template <class Function>
Results with_any(const Typed& array, const Function& function) {
  return with_one_of<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                     std::uint32_t, std::uint64_t, float, double, sn::half, std::complex<float>, std::complex<double>>(
      array, function);
}

// `a` is the first argument, of any type. `b` is the second, of that type or of two others: all pairs would be slow to
// build.
#define AS(list, ...)                                                                                           \
  [](const Arguments& in) {                                                                                     \
    return with_any(in.array(0),                                                                                \
                    [&]([[maybe_unused]] auto a) -> decltype(list(__VA_ARGS__)) { return list(__VA_ARGS__); }); \
  }
#define ONE(...) AS(listed, __VA_ARGS__)
#define TWO(...)                                                                                            \
  [](const Arguments& in) {                                                                                 \
    return with_any(in.array(0), [&]<class T>(sn::Array<T> a) {                                             \
      return with_one_of<T, std::int64_t, float>(in.array(1), [&](auto b) { return listed(__VA_ARGS__); }); \
    });                                                                                                     \
  }

template <class A>
using Element = typename A::value_type;

using Functions = std::map<std::string, Results (*)(const Arguments&)>;

/// Those of `linalg` and `fft`, and `einsum`.
extern const Functions extension_functions;

}  // namespace bridge
