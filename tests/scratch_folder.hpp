#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

/// A folder that is removed with all in it.
struct ScratchFolder {
  ScratchFolder() { std::filesystem::create_directories(path); }
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name) << text;
  }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("sinter-" + std::to_string(std::random_device()()));
};
