#include <iomanip>
#include <sstream>

#include "opencl/signature.hpp"

namespace sinter::detail::opencl {

std::string serialize(const Signatures& signatures) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << signatures.size() << '\n';
  for (const auto& [name, parameters] : signatures) {
    out << std::quoted(name) << ' ' << parameters.size() << '\n';
    for (const Parameter& each : parameters) {
      out << static_cast<int>(each.kind) << ' ' << each.is_read_only << ' ' << static_cast<int>(each.type.element)
          << ' ' << each.type.lanes << ' ' << each.type.size << ' ' << std::quoted(each.name) << ' '
          << std::quoted(each.type_name) << '\n';
    }
  }
  return out.str();
}

std::optional<Signatures> deserialize(std::string& text) {
  constexpr size_t max_count = 1 << 20;
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  const auto up_to = [&]<class T>(T most) {
    size_t value = 0;
    if (in >> value && value > static_cast<size_t>(most)) in.setstate(std::ios::failbit);
    return static_cast<T>(in ? value : 0);
  };
  Signatures signatures;
  for (size_t kernels = up_to(max_count); kernels > 0 && in; --kernels) {
    std::string name;
    in >> std::quoted(name);
    std::vector<Parameter>& parameters = signatures[name];
    for (size_t count = up_to(max_count); count > 0 && in; --count) {
      Parameter& each = parameters.emplace_back(
          Parameter{up_to(Parameter::Kind::unknown), up_to(true), {up_to(DType::c128), up_to(16), up_to(SIZE_MAX)}});
      in >> std::quoted(each.name) >> std::quoted(each.type_name);
    }
  }
  if (in.get() != '\n') return std::nullopt;
  text.erase(0, static_cast<size_t>(in.tellg()));
  return signatures;
}

}  // namespace sinter::detail::opencl
