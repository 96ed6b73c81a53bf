#pragma once

// What the tests' OpenCL layers share. The loader takes a layer from OPENCL_LAYERS.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

// Two layers in one process each have their own.
#pragma GCC visibility push(hidden)

/// The calls that lead on to the driver, and those that the layer offers in their place.
extern cl_icd_dispatch below, own;

/// Each layer defines it. It finds `own` a copy of `below`.
void replace_calls();

#pragma GCC visibility pop
