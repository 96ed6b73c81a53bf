// The functions of <sinter/sinter.h>.

#include <fmt/core.h>

#include <memory>

#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"
#include "eval/evaluate.hpp"
#include "sinter/evaluation.hpp"
#include "values.hpp"

namespace {

using namespace sinter;
using namespace sinter::detail;
using c::required, dynamic::List, dynamic::Value;

static_assert(SINTER_INTERNAL_ERROR == static_cast<int>(dynamic::Status::internal) && SINTER_MAX_RANK == max_rank);

/// Of a fixed size, so that running out of memory can be told too.
thread_local std::array<char, 8192> message{};
thread_local std::string latest_text;

template <class Action>
sinter_status guarded(const char* caller, const Action& action) noexcept {
  try {
    action();
    return SINTER_OK;
  } catch (const c::BodyFailed& failure) {
    return failure.status;
  } catch (...) {
    const dynamic::Failure failure = dynamic::current_failure();
    *fmt::format_to_n(message.data(), message.size() - 1, "{}: {}", caller, failure.message).out = '\0';
    return static_cast<sinter_status>(failure.status);
  }
}

Value call(const dynamic::Function& function, const sinter_value* arguments, size_t count) {
  List positional;
  std::vector<dynamic::Keyword> keywords;
  for (size_t i = 0; i < count; ++i) {
    const sinter_value& argument = (&required(arguments, "arguments"))[i];
    if (argument.name != nullptr) keywords.push_back({argument.name, c::value_from(argument)});
    if (argument.name == nullptr) positional.push_back(c::value_from(argument));
  }
  return function(positional, keywords);
}

const dynamic::Function& function_for(const char* name, bool gives_text) {
  const dynamic::Function& function = dynamic::function_named(&required(name, "the function's name"));
  if ((function.result == dynamic::Kind::text || function.results == "texts") != gives_text)
    throw dynamic::TypeError(fmt::format("{} is for {}", name, gives_text ? "sinter_call" : "sinter_call_text"));
  return function;
}

void give(std::string text, const char** result) { required(result, "text") = (latest_text = std::move(text)).c_str(); }

}  // namespace

const char* sinter_message() { return message.data(); }
const char* sinter_version() { return SINTER_VERSION; }

sinter_status sinter_array_from(sinter_dtype dtype, const int64_t* shape, size_t ndim, const void* data, size_t bytes,
                                sinter_array** result) {
  return guarded(__func__, [&] {
    required(result, "result");
    Shape extents;
    for (size_t axis = 0; axis < ndim; ++axis) extents.push_back((&required(shape, "shape"))[axis]);
    if (data == nullptr && bytes > 0) c::throw_null("data");
    *result = new sinter_array{dynamic::upload_bytes(c::type_from(dtype), extents, data, bytes)};
  });
}

sinter_status sinter_array_read(const sinter_array* array, void* data, size_t bytes) {
  return guarded(__func__, [&] {
    if (data == nullptr && bytes > 0) c::throw_null("data");
    dynamic::download_into(required(array, "array").handle, data, bytes);
  });
}

sinter_status sinter_array_dtype(const sinter_array* array, sinter_dtype* dtype) {
  return guarded(__func__, [&] {
    required(dtype, "dtype") = static_cast<sinter_dtype>(dynamic::type_of(required(array, "array").handle));
  });
}

sinter_status sinter_array_shape(const sinter_array* array, int64_t* shape, size_t* ndim) {
  return guarded(__func__, [&] {
    const Shape& own = shape_of(masked::settled(required(array, "array").handle));
    required(ndim, "ndim");
    std::copy(own.begin(), own.end(), &required(shape, "shape"));
    *ndim = own.size();
  });
}

void sinter_array_release(sinter_array* array) { delete array; }

sinter_status sinter_generator_new(uint64_t seed, uint64_t draws, sinter_generator** result) {
  return guarded(__func__, [&] {
    required(result, "result");
    *result = new sinter_generator{Generator::from_state({seed, draws})};
  });
}

sinter_status sinter_generator_state(const sinter_generator* generator, uint64_t* seed, uint64_t* draws) {
  return guarded(__func__, [&] {
    const Generator::State state = required(generator, "generator").generator.state();
    required(draws, "draws");
    required(seed, "seed") = state.seed;
    *draws = state.draws;
  });
}

sinter_status sinter_generator_stream(const sinter_generator* generator, uint64_t number, sinter_generator** result) {
  return guarded(__func__, [&] {
    required(result, "result");
    *result = new sinter_generator{required(generator, "generator").generator.stream(number)};
  });
}

void sinter_generator_release(sinter_generator* generator) { delete generator; }

sinter_status sinter_call(const char* function, const sinter_value* arguments, size_t count, sinter_array** results,
                          size_t result_count) {
  return guarded(__func__, [&] {
    if (result_count > 0) required(results, "results");
    const dynamic::Function& called = function_for(function, false);
    const Value result = call(called, arguments, count);
    const List* several = called.result != dynamic::Kind::integers ? result.get<List>() : nullptr;
    const List all = several != nullptr ? *several : List(result.is_none() ? 0 : 1, result);
    if (all.size() != result_count)
      throw Error(fmt::format("{} gives {} results here, and result_count is {}", function, all.size(), result_count));
    std::vector<std::unique_ptr<sinter_array>> arrays;
    for (const Value& each : all)
      arrays.push_back(std::make_unique<sinter_array>(sinter_array{dynamic::to_array(each)}));
    for (size_t i = 0; i < result_count; ++i) results[i] = arrays[i].release();
  });
}

sinter_status sinter_call_text(const char* function, const sinter_value* arguments, size_t count, const char** text) {
  return guarded(__func__, [&] {
    const Value result = call(function_for(function, true), arguments, count);
    if (const auto* whole = result.get<std::string>()) return give(*whole, text);
    std::string lines;
    for (const Value& line : *result.get<List>()) lines += *line.get<std::string>() + '\n';
    give(lines, text);
  });
}

sinter_status sinter_describe(size_t place, const char** text) {
  return guarded(__func__, [&] {
    const dynamic::Functions& all = dynamic::all_functions();
    if (place >= all.size()) throw IndexError(fmt::format("there are {} functions", all.size()));
    give(fmt::format("{}{}\n{}", all[place].name, all[place].signature(), all[place].doc), text);
  });
}

sinter_status sinter_device_count(size_t* count) {
  return guarded(__func__, [&] { required(count, "count") = devices().size(); });
}

sinter_status sinter_device_name(size_t number, const char** name) {
  return guarded(__func__, [&] { required(name, "name") = c::device_from(number).name().c_str(); });
}

sinter_status sinter_set_modes(int32_t modes) {
  return guarded(__func__, [&] {
    if ((modes & ~(SINTER_FAST_MATH | SINTER_UNFUSED)) != 0) throw Error(fmt::format("{} is no sum of modes", modes));
    lazy::modes() = {(modes & SINTER_FAST_MATH) != 0, (modes & SINTER_UNFUSED) != 0};
  });
}

sinter_status sinter_counter(int32_t counter, int64_t* value) {
  return guarded(__func__, [&] {
    const Stats now = stats();
    const std::array all{now.launches, now.compiles, now.disk_hits, now.bytes_in_use, now.peak_bytes, now.bytes_pooled};
    if (counter < 0 || counter >= std::ssize(all)) throw Error(fmt::format("{} is no counter", counter));
    required(value, "value") = all[static_cast<size_t>(counter)];
  });
}
