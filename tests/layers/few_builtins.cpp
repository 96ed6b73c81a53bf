// PoCL 3 parses the declarations of all 14,000 built-in functions for every program, which is two thirds of a small
// one's build. This layer gives it only the lines of its own header that a program names.

#include <algorithm>
#include <cctype>
#include <fstream>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "entry.hpp"

namespace {

/// The build defines the header's guard, so that PoCL skips its own copy.
constexpr std::string_view opening = "#undef _OPENCL_H_\n";

struct Line {
  /// The function that it declares in full, if any.
  std::string function;
  std::string text;
};

bool is_in_name(char letter) { return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0; }

std::string function_declared_by(const std::string& text) {
  if (text.find(" __ovld ") == std::string::npos || !text.ends_with(");") || !is_in_name(text[0])) return "";
  const auto last = std::find_if(std::find(text.rbegin(), text.rend(), '('), text.rend(), is_in_name);
  return {std::find_if_not(last, text.rend(), is_in_name).base(), last.base()};
}

std::vector<Line> read_header() {
  std::vector<Line> lines;
  std::ifstream file(POCL_BUILTINS);
  for (std::string text; std::getline(file, text);) {
    if (!text.starts_with("#include")) lines.push_back({function_declared_by(text), text + '\n'});
  }
  return lines;
}

std::string with_declarations(const std::string& source) {
  std::unordered_set<std::string_view> names;
  for (auto end = source.begin(); end != source.end();) {
    const auto start = std::find_if(end, source.end(), is_in_name);
    end = std::find_if_not(start, source.end(), is_in_name);
    names.emplace(start, end);
  }
  static const auto& header = *new std::vector(read_header());  // some tests build while the process ends
  std::string text(opening);
  for (const Line& line : header) {
    if (line.function.empty() || names.contains(line.function)) text += line.text;
  }
  return text + "#line 1\n" + source;
}

template <class Query, class Object>
std::string text_of(Query query, Object object, cl_uint name) {
  size_t size = 0;
  query(object, name, 0, nullptr, &size);
  std::string text(size, '\0');
  query(object, name, size, text.data(), nullptr);
  return text;
}

bool is_pocl(cl_context context) {
  cl_device_id device = nullptr;
  return below.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, nullptr) == CL_SUCCESS &&
         text_of(below.clGetDeviceInfo, device, CL_DEVICE_VERSION).find("PoCL") != std::string::npos &&
         text_of(below.clGetDeviceInfo, device, CL_DRIVER_VERSION).starts_with("3.");
}

cl_program create(cl_context context, cl_uint count, const char** strings, const size_t* lengths, cl_int* status) {
  if (count == 1 && lengths != nullptr && is_pocl(context)) {
    const std::string source(strings[0], lengths[0]);
    // Either may name a function that the text does not show.
    if (source.find("#include") == std::string::npos && source.find("##") == std::string::npos) {
      const std::string whole = with_declarations(source);
      const char* text = whole.c_str();
      return below.clCreateProgramWithSource(context, 1, &text, nullptr, status);
    }
  }
  return below.clCreateProgramWithSource(context, count, strings, lengths, status);
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  std::string all = options != nullptr ? options : "";
  if (text_of(below.clGetProgramInfo, program, CL_PROGRAM_SOURCE).starts_with(opening)) all += " -D_OPENCL_H_";
  return below.clBuildProgram(program, count, devices, all.c_str(), notify, data);
}

}  // namespace

void replace_calls() {
  own.clCreateProgramWithSource = create;
  own.clBuildProgram = build;
}
