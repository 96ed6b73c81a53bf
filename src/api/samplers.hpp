#pragma once

#include <string_view>

namespace sinter::detail {

/// samplers.cl, embedded by the build.
extern const std::string_view sampler_text;

}  // namespace sinter::detail
