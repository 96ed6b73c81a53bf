#pragma once

#include <map>
#include <sinter/sinter.hpp>
#include <string>
#include <vector>

namespace bridge {

/// An array, with the type that its `Array<T>` had or would have.
struct Typed {
  sinter::detail::Handle handle;
  sinter::detail::DType type;
};

/// The arrays that Python holds, by their numbers.
extern std::map<int, Typed> arrays;

/// Calls a public function, through its typed face. A list is one word, with commas.
std::vector<Typed> call_function(const std::string& name, const std::vector<std::string>& words);

}  // namespace bridge
