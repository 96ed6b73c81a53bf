#include "emit/writer.hpp"

#include <fmt/core.h>

#include "base/containers.hpp"

namespace sinter::jit {

std::string Writer::name(Type type) {
  if (type.element == DType::f64) {
    if (!target_.has_fp64) return type_name(type.with(DType::u64));
    text_.preamble.insert("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
  }
  return type_name(type);
}

DType Writer::stored_type(DType type) const {
  return type == DType::boolean ? DType::u8 : type == DType::f64 && !target_.has_fp64 ? DType::u64 : type;
}

std::string Writer::unaligned_name(Type type) {
  std::string alias = "unaligned_" + stored_name(type);
  text_.preamble.insert(
      fmt::format("typedef {} __attribute__((aligned({}))) {};\n", stored_name(type), size_of(type.element), alias));
  add_once(text_.aliases, alias);
  return alias;
}

Value Writer::define(Type type, const std::string& expression) {
  const std::string key = type_name(type) + expression;
  for (const auto& block : defined_) {
    if (const auto known = block.find(key); known != block.end()) return {known->second, type};
  }
  Value value = snapshot(type, expression);
  defined_.back()[key] = value.text;
  return value;
}

bool Writer::is_defined(Type type, const std::string& expression) const {
  return any_of(defined_, [&](const auto& block) { return block.contains(type_name(type) + expression); });
}

Value Writer::snapshot(Type type, const std::string& expression) {
  Value value{fresh_name('t'), type};
  line(fmt::format("const {} {} = {};", name(type), value.text, expression));
  return value;
}

Value Writer::variable(Type type, const std::string& first) {
  Value value{fresh_name('v'), type};
  line(fmt::format("{} {} = {};", name(type), value.text, first));
  return value;
}

void Writer::line(const std::string& statement) {
  text_.body.append(2 * defined_.size(), ' ').append(statement).push_back('\n');
}

void Writer::block(const std::string& header, const std::function<void()>& body) {
  line(header + " {");
  defined_.emplace_back();
  body();
  defined_.pop_back();
  line("}");
}

Value Writer::group() {
  text_.group = {name({index_type_}), fresh_name('t')};
  return {text_.group.name, {index_type_}};
}

Value Writer::size(const Index& value, Role role) {
  std::string& known = sizes_[{role, value}];
  if (known.empty()) known = unshared_size(value).text;
  return {known, {index_type_}};
}

Value Writer::unshared_size(const Index& value) {
  Value size{fresh_name('n'), {index_type_}};
  const Argument argument{Argument::Size{value}, size_of(index_type_)};
  parameters_.push_back({{name(size.type), size.text}, argument});
  return size;
}

Value Writer::scalar(NodeId node, DType type) {
  std::string& known = scalars_[node];
  if (known.empty()) {
    known = fresh_name('s');
    parameters_.push_back({{stored_name({type}), known}, {Argument::Scalar{node}, size_of(type)}});
  }
  return type == DType::boolean ? define({type}, known) : Value{known, {type}};
}

std::string Writer::pointer(const Memory* memory, bool writes) {
  std::string& known = pointers_[memory];
  if (memory->space == Memory::Space::global) {
    add_once(writes ? written_ : read_, memory);
    if (known.empty()) buffers_.push_back(memory);
    if (known.empty()) known = fresh_name('b');
  } else if (known.empty()) {
    known = fresh_name('a');
    if (memory->space == Memory::Space::group) local_bytes_ += round_up(memory->size * size_of(memory->type), 64);
    text_.arrays.push_back({{stored_name({memory->type}), known}, memory->size, memory->space == Memory::Space::group});
  }
  return known;
}

Kernel Writer::finish(const std::string& schedule, int64_t groups, int group_size) {
  Kernel kernel;
  kernel.groups = groups;
  kernel.group_size = group_size;
  kernel.local_bytes = local_bytes_;
  kernel.schedule = schedule;
  const auto add = [&](const KernelText::Declaration& declaration, const Argument& argument) {
    text_.parameters.push_back(declaration);
    kernel.arguments.push_back(argument);
  };
  for (const Memory* memory : buffers_) {
    const bool written = contains(written_, memory);
    add({fmt::format("global {}{}* restrict", written ? "" : "const ", stored_name({memory->type})), pointers_[memory]},
        {Argument::Buffer{memory->buffer, written}, sizeof(void*)});
    if (written) kernel.writes.push_back(memory->buffer);
    if (contains(read_, memory)) kernel.reads.push_back(memory->buffer);
  }
  for (const Declared& parameter : parameters_) add(parameter.declaration, parameter.argument);

  text_.helpers = helpers_.definitions();
  text_.user_functions = helpers_.user_definitions();
  kernel.source = source_of(text_, group_size, target_);
  kernel.text = std::make_shared<const KernelText>(std::move(text_));
  return kernel;
}

}  // namespace sinter::jit
