#pragma once

#include "api/record.hpp"

namespace sinter::detail {

/// If `write` ends some writes in a row that replace all of an array's few planes, the same writes to an empty array;
/// else itself. A loop that writes every plane at each step would otherwise keep all its steps alive.
Handle without_hidden_base(Handle write);

}  // namespace sinter::detail
