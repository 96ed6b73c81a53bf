#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

namespace sinter {

template <class Range, class T>
bool contains(const Range& range, const T& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <class Range, class Predicate>
bool any_of(const Range& range, Predicate holds) {
  return std::any_of(std::begin(range), std::end(range), holds);
}

template <class Range, class Predicate>
bool all_of(const Range& range, Predicate holds) {
  return std::all_of(std::begin(range), std::end(range), holds);
}

/// Adds `value` unless it is there, and returns its position.
template <class T>
std::size_t add_once(std::vector<T>& list, const T& value) {
  const auto position = static_cast<std::size_t>(std::find(list.begin(), list.end(), value) - list.begin());
  if (position == list.size()) list.push_back(value);
  return position;
}

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace sinter
