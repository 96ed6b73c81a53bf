#pragma once

#include <string>

/// Registers the workloads that Eigen can express, at the CPU's sizes.
void register_eigen();
void register_user_kernel();
void register_picture();

/// Registers an empty kernel's launch and wait in plain OpenCL, on the named device.
void register_bare_launch(const std::string& device_name);
