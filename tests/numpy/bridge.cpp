// Lets Python drive sinter's untyped functions, so that one program can run on both NumPy and sinter.
// A command is a line of words. `@7` is an array, and a list is its length followed by its items.

#include "bridge.hpp"

#include <functional>
#include <optional>
#include <sstream>

#include "base/operations.hpp"
#include "eval/narrow.hpp"

std::map<int, bridge::Typed> bridge::arrays;

namespace {

using namespace sinter;
using namespace sinter::detail;
using bridge::arrays, bridge::Typed;

std::optional<DeviceScope> scope;
std::optional<Unfused> unfused;
std::optional<FastMath> fast_math;
std::optional<Generator> generator;

class Words {
 public:
  explicit Words(const char* line) : in_(line) {}

  bool done() { return (in_ >> std::ws).eof(); }
  std::string word() {
    std::string text;
    in_ >> text;
    return text;
  }
  int64_t integer() { return std::stoll(word()); }
  double real() { return std::strtod(word().c_str(), nullptr); }
  void* pointer() { return reinterpret_cast<void*>(std::stoull(word())); }  // NOLINT(performance-no-int-to-ptr)
  DType type() { return static_cast<DType>(integer()); }
  const Typed& array() { return arrays.at(std::stoi(word().substr(1))); }

  Opcode operation() {
    const std::string name = word();
    Opcode opcode{};
    while (info(opcode).name != name) opcode = static_cast<Opcode>(static_cast<int>(opcode) + 1);
    return opcode;
  }

  Shape shape() {
    Shape shape;
    for (int64_t count = integer(); count > 0; --count) shape.push_back(integer());
    return shape;
  }

  bool none_follows() { return (in_ >> std::ws).peek() == 'N' && word() == "None"; }
  Axes axes() { return none_follows() ? Axes(none) : Axes(shape()); }
  slice::Bound bound() { return none_follows() ? slice::Bound(none) : slice::Bound(integer()); }

  /// Also folds the operand's type into `common`.
  Operand operand() {
    const std::string text = word();
    if (text[0] == '@') {
      const Typed& array = arrays.at(std::stoi(text.substr(1)));
      array_type_ = promote(array_type_, array.type);
      array_types.push_back(array.type);
      return array.handle;
    }
    const DType kind = text[0] == 'c'   ? DType::c128
                       : text[0] == 'f' ? DType::f64
                       : text[0] == 'b' ? DType::boolean
                                        : DType::i64;
    scalar_type_ = promote(scalar_type_, kind);
    if (kind == DType::c128) return Scalar(std::complex(std::strtod(text.c_str() + 1, nullptr), real()));
    if (kind == DType::f64) return Scalar(std::strtod(text.c_str() + 1, nullptr));
    return text[1] == '-' ? Scalar(std::stoll(text.substr(1))) : Scalar(std::stoull(text.substr(1)));
  }
  DType common() const { return promote_weak(array_type_, scalar_type_); }

  std::vector<Subscript> subscripts() {
    std::vector<Subscript> list;
    while (!done()) {
      const std::string kind = word();
      if (kind == "at") list.emplace_back(integer());
      if (kind == "slice") list.emplace_back(slice{bound(), bound(), bound()});
      if (kind == "newaxis") list.emplace_back(newaxis);
      if (kind == "ellipsis") list.emplace_back(ellipsis);
      if (kind == "array") list.emplace_back(wrap<int>(array().handle));  // the node knows its true type
    }
    return list;
  }

  std::vector<const Handle*> roots() {
    std::vector<const Handle*> list;
    while (!done()) list.push_back(&array().handle);
    return list;
  }

  std::vector<DType> array_types;  // of the operands so far

 private:
  std::istringstream in_;
  DType array_type_ = DType::boolean, scalar_type_ = DType::boolean;
};

template <class T>
Typed typed(Array<T> array) {
  return {Access::take(array), dtype_of<T>};
}

Typed elementwise(Words& in) {
  const Opcode opcode = in.operation();
  std::vector<Operand> operands;
  while (!in.done()) operands.push_back(in.operand());
  const bool two_arrays = operands.size() == 2 && operands[0].array && operands[1].array;
  const DType working =
      two_arrays ? working_type(opcode, in.array_types[0], in.array_types[1]) : working_type(opcode, in.common());
  if (!accepts(opcode, working)) throw std::invalid_argument("the types are refused");
  return {apply(opcode, working, operands), detail::result_type(opcode, working)};
}

template <class T>
Typed distribution(const Shape& shape, Words& in) {
  const std::string name = in.word();
  const auto array = [&] { return wrap<T>(in.array().handle); };
  if (name == "cdf") return typed(normal_cdf(array()));
  if (name == "quantile") return typed(normal_quantile(array()));
  if (name == "permutation") return typed(generator->permutation(array()));
  if (name == "normals" || name == "uniforms") {
    const Array<T> first = array();
    return typed(name == "normals" ? generator->normal<T>(shape, first, array())
                                   : generator->uniform<T>(shape, first, array()));
  }
  if (name == "gammas") return typed(generator->gamma<T>(shape, array()));
  if (name == "choice" || name == "multivariate_normal") {
    const Array<T> first = array();
    if (in.done()) return typed(generator->choice(shape, first));
    return typed(name == "choice" ? generator->choice(shape, first, array())
                                  : generator->multivariate_normal(shape, first, array()));
  }
  const double a = in.real();
  if (name == "exponential") return typed(generator->exponential<T>(shape, a));
  if (name == "bernoulli") return typed(generator->bernoulli<T>(shape, a));
  if (name == "poisson") return typed(generator->poisson<T>(shape, a));
  const double b = in.real();
  if (name == "lognormal") return typed(generator->lognormal<T>(shape, a, b));
  if (name == "gamma") return typed(generator->gamma<T>(shape, a, b));
  return typed(name == "beta" ? generator->beta<T>(shape, a, b) : generator->binomial<T>(shape, a, b));
}

Typed draw(Words& in) {
  const std::string kind = in.word();
  const Shape shape = in.shape();
  if (kind == "uniform32") return typed(generator->uniform<float>(shape));
  if (kind == "uniform64") return typed(generator->uniform<double>(shape));
  if (kind == "normal32") return typed(generator->normal<float>(shape));
  if (kind == "normal64") return typed(generator->normal<double>(shape));
  if (kind == "bits") return typed(generator->bits(shape));
  if (kind == "float32") return distribution<float>(shape, in);
  if (kind == "float64") return distribution<double>(shape, in);
  const int64_t low = in.integer();
  return typed(generator->integers<int64_t>(shape, low, in.integer()));
}

Handle rearrange(const std::string& command, Handle a, Words& in) {
  if (command == "index") return subscript(a, in.subscripts());
  if (command == "reshape") return reshape(a, in.shape());
  if (command == "transpose") return permute_dims(a, in.axes());
  if (command == "broadcast_to") return broadcast_to(a, in.shape());
  if (command == "narrow") return lazy::narrow(a, {in.integer(), in.integer()});
  if (command == "flip") return flip(a, in.axes());
  if (command == "assign") {
    const Operand value = in.operand();
    return assign(a, in.subscripts(), value);
  }
  if (command == "modify" || command == "accumulate") {
    const Opcode opcode = in.operation();
    const Operand value = in.operand();
    return command == "modify" ? modify(a, in.subscripts(), opcode, a->op.type, value)
                               : accumulate(a, in.subscripts(), value);
  }
  if (command == "roll") {
    const Shape shifts = in.shape();
    return roll(a, shifts, in.axes());
  }
  if (command == "concat") {
    const Axes axis = in.axes();
    std::vector<Handle> all{a};
    while (!in.done()) all.push_back(in.array().handle);
    return concat(all, axis);
  }
  const auto border = static_cast<Border>(in.integer());
  const Scalar value = in.operand().scalar;
  std::vector<PadWidth> widths;
  while (!in.done()) widths.push_back({in.integer(), in.integer()});
  return pad(a, widths, border, value);
}

Typed make(const std::string& command, Words& in) {
  if (command == "apply") return elementwise(in);
  if (command == "draw") return draw(in);
  if (command == "where") {
    const Handle condition = in.array().handle;
    const std::array<Operand, 2> sides{in.operand(), in.operand()};
    return {where(in.common(), condition, sides[0], sides[1]), in.common()};
  }
  if (command == "clip") {
    std::array<Operand, 3> all{in.operand(), in.operand(), in.operand()};
    if (is_complex(in.common())) throw std::invalid_argument("the types are refused");
    return {clip(in.common(), all[0].array, &all[1], &all[2]), in.common()};
  }
  const DType type = in.type();
  if (command == "astype") return {astype(in.array().handle, type), type};
  if (command == "load") return {load(type, in.word()), type};
  if (command == "arange") {
    const std::array<Scalar, 3> all{in.operand().scalar, in.operand().scalar, in.operand().scalar};
    return {arange(type, all[0], all[1], all[2]), type};
  }
  if (command == "linspace") {
    const std::array<double, 2> ends{in.real(), in.real()};
    return {linspace(type, ends[0], ends[1], in.integer(), true), type};
  }
  if (command == "full" || command == "upload") {
    const Shape shape = in.shape();
    const auto count = static_cast<size_t>(element_count(shape));
    return {command == "full" ? full(type, shape, in.operand().scalar) : upload(type, in.pointer(), count, shape),
            type};
  }
  return {rearrange(command, in.array().handle, in), type};
}

/// Contexts are kept, so that each keeps its built programs.
void use_device(const std::string& description, Words& in) {
  static auto& known = *new std::map<std::string, runtime::Context*>;
  scope.reset();
  runtime::Context*& context = known[description];
  if (context == nullptr) {
    Target target = runtime::current_context().target();
    target.checks_memory = std::getenv("OCLGRIND_UNINITIALIZED") != nullptr;
    while (!in.done()) {
      const std::string key = in.word();
      const int value = static_cast<int>(in.integer());
      if (key == "gpu") target.gpu_schedules = value != 0;
      if (key == "large") target.large_kernel_elements = value;
      if (key == "group") target.max_group_size = std::min(value, target.max_group_size);
      if (key == "local") target.local_memory_bytes = value;
      if (key == "arguments") target.max_argument_bytes = value;
      if (key == "fp64") target.has_fp64 = target.has_fp64 && value != 0;
      if (key == "narrow") target.max_narrow_index = value;
      if (key == "cache") target.cache_bytes = value;
      if (key == "units") target.compute_units = value;
    }
    context = &runtime::current_context().described_as(target);
  }
  scope.emplace(DeviceAccess::device_of(*context));
}

template <class Scope>
void set_mode(std::optional<Scope>& mode, bool on) {
  mode.reset();
  if (on) mode.emplace();
}

/// Writes a line with the array's number, type and shape.
void hand_over(Typed made, std::ostream& out) {
  static int count = 0;
  if (made.handle->op.type != made.type) throw std::logic_error("a result has another type than its header says");
  out << ++count << ' ' << static_cast<int>(made.type);
  for (const int64_t extent : shape_of(made.handle)) out << ' ' << extent;
  out << '\n';
  arrays.emplace(count, std::move(made));
}

std::string run(const char* line) {
  Words in(line);
  const std::string command = in.word();
  std::ostringstream out;
  // A function of arrays must work on their device, whichever is current.
  static const Device home = current_device();
  std::optional<DeviceScope> elsewhere;
  if (std::string_view(line).find('@') != std::string_view::npos) elsewhere.emplace(home);
  if (command == "device") {
    use_device(line, in);
  } else if (command == "is_gpu") {
    out << current_device().is_gpu();
  } else if (command == "unfused") {
    set_mode(unfused, in.integer() != 0);
  } else if (command == "fast_math") {
    set_mode(fast_math, in.integer() != 0);
  } else if (command == "seed") {
    generator.emplace(std::stoull(in.word()));
  } else if (command == "drop") {
    arrays.erase(static_cast<int>(in.integer()));
  } else if (command == "eval") {
    detail::eval(in.roots());
  } else if (command == "explain") {
    out << detail::explain(in.roots());
  } else if (command == "operations") {
    for (const OpcodeInfo& row : operation_table)
      out << row.name << ' ' << row.arity << ' ' << row.ulp << ' ' << signatures[&row - operation_table].complex
          << '\n';
  } else if (command == "download" || command == "print" || command == "save") {
    const Typed& a = in.array();
    if (command == "download") download(a.handle, in.pointer(), static_cast<size_t>(size_of(a.handle)), "download");
    if (command == "print") print(out, a.handle);
    if (command == "save") save(in.word(), a.type, a.handle);
  } else if (command == "function") {
    const std::string name = in.word();
    std::vector<std::string> words;
    while (!in.done()) words.push_back(in.word());
    for (Typed& made : bridge::call_function(name, words)) hand_over(std::move(made), out);
  } else {
    hand_over(make(command, in), out);
  }
  return out.str();
}

}  // namespace

/// The answer, or `!` and an error.
extern "C" const char* bridge_call(const char* line) {
  static std::string answer;
  try {
    answer = run(line);
  } catch (const FileError& error) {
    answer = std::string("!FileError ") + error.what();
  } catch (const LinAlgError& error) {
    answer = std::string("!LinAlgError ") + error.what();
  } catch (const IndexError& error) {
    answer = std::string("!IndexError ") + error.what();
  } catch (const std::invalid_argument& error) {
    answer = std::string("!TypeError ") + error.what();
  } catch (const Error& error) {
    answer = std::string("!Error ") + error.what();
  } catch (const std::exception& error) {
    answer = std::string("!Fault ") + error.what();
  }
  return answer.c_str();
}
