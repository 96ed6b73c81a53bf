#pragma once

// Every function of the library, by name. C, Python and Java have no list of their own.

#include "dynamic/function.hpp"

namespace sinter::detail::dynamic {

using Functions = std::vector<Function>;

/// In the order of their names.
const Functions& all_functions();

/// Throws TypeError if there is none.
const Function& function_named(std::string_view name);

Value call(std::string_view name, List arguments);

// The rows, a file for each in functions/.
Functions creation_functions();
Functions elementwise_functions();
Functions evaluation_functions();
Functions fft_functions();
Functions file_functions();
Functions image_functions();
Functions indexing_functions();
Functions linalg_functions();
Functions manipulation_functions();
Functions ndimage_functions();
Functions numerical_functions();
Functions random_functions();
Functions reduction_functions();
Functions sorting_functions();

}  // namespace sinter::detail::dynamic
