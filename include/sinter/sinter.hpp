#pragma once

// <iostream>, so that a program that prints an array needs no other header.
#include <iostream>

#include "sinter/array.hpp"
#include "sinter/creation.hpp"
#include "sinter/device.hpp"
#include "sinter/error.hpp"
#include "sinter/evaluation.hpp"
#include "sinter/manipulation.hpp"
#include "sinter/math.hpp"
#include "sinter/npy.hpp"
#include "sinter/random.hpp"
#include "sinter/reduction.hpp"
#include "sinter/shape.hpp"
#include "sinter/slice.hpp"
