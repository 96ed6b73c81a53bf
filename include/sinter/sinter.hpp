#pragma once

// <iostream>, so that a program that prints an array needs no other header.
#include <iostream>

#include "sinter/array.hpp"
#include "sinter/closeness.hpp"
#include "sinter/creation.hpp"
#include "sinter/device.hpp"
#include "sinter/error.hpp"
#include "sinter/evaluation.hpp"
#include "sinter/linear_algebra.hpp"
#include "sinter/loops.hpp"
#include "sinter/manipulation.hpp"
#include "sinter/math.hpp"
#include "sinter/npy.hpp"
#include "sinter/npz.hpp"
#include "sinter/numerical.hpp"
#include "sinter/random.hpp"
#include "sinter/reduction.hpp"
#include "sinter/searching.hpp"
#include "sinter/sets.hpp"
#include "sinter/shape.hpp"
#include "sinter/slice.hpp"
#include "sinter/sorting.hpp"
#include "sinter/statistics.hpp"
#include "sinter/text.hpp"
#include "sinter/types.hpp"
