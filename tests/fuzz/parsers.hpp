#pragma once

// Each parser that we wrote, fed with any bytes. It may refuse them with one of our errors; what it accepts must hold
// together.

#include <string_view>

namespace fuzz {

void npy_header(std::string_view bytes);
void text_table(std::string_view bytes);
void cache_entry(std::string_view bytes);
void einsum_subscripts(std::string_view bytes);
void kernel_source(std::string_view bytes);

}  // namespace fuzz
