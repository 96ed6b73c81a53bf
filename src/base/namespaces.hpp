#pragma once

// The public headers name some classes of these layers, which therefore lie in `detail`.

namespace sinter {

namespace detail {
namespace graph {}
namespace opencl {}
namespace runtime {}
}  // namespace detail

namespace graph = detail::graph;
namespace opencl = detail::opencl;
namespace runtime = detail::runtime;

}  // namespace sinter
