#pragma once

// SINTER_DUMP=folder: each new plan gets a folder there, with its tape, and each kernel after each pass.

#include "ir/plan.hpp"

namespace sinter::lazy {

bool is_dumping();
void dump(const jit::Tape& tape, const jit::Plan& plan);

}  // namespace sinter::lazy
