// sinter_describe python|java folder

#include <filesystem>
#include <iostream>

#include "base/files.hpp"
#include "describe.hpp"

int main(int count, char** words) {
  namespace describe = sinter::detail::describe;
  const std::string language = count == 3 ? words[1] : "";
  if (language != "python" && language != "java") {
    std::cerr << "usage: sinter_describe python|java folder\n";
    return 2;
  }
  std::filesystem::create_directories(words[2]);
  for (const auto& [name, text] : language == "python" ? describe::python_stubs() : describe::java_classes())
    sinter::write_whole_file(std::string(words[2]) + "/" + name, {text});
}
