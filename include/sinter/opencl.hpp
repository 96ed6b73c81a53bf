#pragma once

// Your own OpenCL, on sinter's arrays, queue and caches. See docs/opencl.md.

#include "sinter/opencl/builtins.hpp"
#include "sinter/opencl/devices.hpp"
#include "sinter/opencl/functions.hpp"
#include "sinter/opencl/image.hpp"
#include "sinter/opencl/interop.hpp"
#include "sinter/opencl/program.hpp"
#include "sinter/opencl/queue.hpp"
#include "sinter/opencl/types.hpp"
#include "sinter/sinter.hpp"
