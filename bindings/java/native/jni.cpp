// The native methods of `sinter.Native`.

#include <cstring>

#include "api/host.hpp"
#include "dynamic/table.hpp"
#include "runtime/context.hpp"
#include "sinter/evaluation.hpp"
#include "values.hpp"

namespace {

using namespace sinter;
using namespace sinter::detail;
using dynamic::List, dynamic::Value, java::Converter;

template <class Action>
auto guarded(JNIEnv* env, const Action& action) noexcept {
  Converter converter(env);
  try {
    return action(converter);
  } catch (...) {
    converter.raise_current();
    return decltype(action(converter))();
  }
}

List values_for(JNIEnv* env, Converter& converter, const dynamic::Function& function, jobjectArray arguments) {
  List values;
  for (const dynamic::Parameter& parameter : function.parameters) {
    jobject argument = env->GetObjectArrayElement(arguments, static_cast<jsize>(values.size()));
    values.push_back(converter.is_usual(argument) ? parameter.default_value : converter.value_of(argument));
    env->DeleteLocalRef(argument);
  }
  return values;
}

/// Java's collector stands still while an array is pinned, so that is only for a copy, and never for a wait.
template <class Copy>
void while_pinned(JNIEnv* env, jobject elements, const Copy& copy) {
  void* data = env->GetPrimitiveArrayCritical(static_cast<jarray>(elements), nullptr);
  if (data == nullptr) throw std::bad_alloc();
  copy(data);
  env->ReleasePrimitiveArrayCritical(static_cast<jarray>(elements), data, 0);
}

Handle array_in(const Converter& converter, jobject array) { return java::resource_at(converter.id_of(array)).array; }

}  // namespace

#define SINTER_NATIVE(Result, name, ...)                                                      \
  extern "C" JNIEXPORT Result JNICALL Java_sinter_Native_##name([[maybe_unused]] JNIEnv* env, \
                                                                jclass /*own*/ __VA_OPT__(, ) __VA_ARGS__)

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* machine, void* /*reserved*/) {
  JNIEnv* env = nullptr;
  const bool is_ready =
      machine->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10) == JNI_OK && java::find_classes(env);
  return is_ready ? JNI_VERSION_10 : JNI_ERR;
}

SINTER_NATIVE(jobject, run, jbyteArray name, jobjectArray arguments) {
  return guarded(env, [&](Converter& converter) -> jobject {
    const dynamic::Function& function = dynamic::function_named(converter.text_of(name));
    // If another thread writes to the same array meanwhile, a write is made again, so that neither is lost.
    while (true) {
      List values = values_for(env, converter, function, arguments);
      const Value before = function.is_in_place() ? values[0] : Value();
      const Value result = function.run(values);
      if (!function.is_in_place()) return converter.object_of(result);
      const std::int64_t id = converter.id_of(env->GetObjectArrayElement(arguments, 0));
      if (java::replace_array(id, *before.get<Handle>(), *result.get<Handle>())) return nullptr;
    }
  });
}

SINTER_NATIVE(jobject, upload, jint type, jobject shape, jobject elements, jboolean is_direct, jlong bytes) {
  return guarded(env, [&](Converter& converter) {
    Value extents = converter.value_of(shape);
    std::string copy = host_bytes(is_direct != JNI_FALSE ? 0 : bytes);
    if (!copy.empty()) while_pinned(env, elements, [&](void* data) { std::memcpy(copy.data(), data, copy.size()); });
    return converter.object_of(dynamic::upload_bytes(
        static_cast<DType>(type), dynamic::as<Shape>({extents, "of", "shape"}),
        is_direct != JNI_FALSE ? env->GetDirectBufferAddress(elements) : copy.data(), static_cast<size_t>(bytes)));
  });
}

SINTER_NATIVE(void, download, jobject array, jobject elements, jboolean is_direct, jlong bytes) {
  guarded(env, [&](Converter& converter) {
    std::string copy = host_bytes(is_direct != JNI_FALSE ? 0 : bytes);
    dynamic::download_into(array_in(converter, array),
                           is_direct != JNI_FALSE ? env->GetDirectBufferAddress(elements) : copy.data(),
                           static_cast<size_t>(bytes));
    if (!copy.empty()) while_pinned(env, elements, [&](void* data) { std::memcpy(data, copy.data(), copy.size()); });
  });
}

SINTER_NATIVE(jint, type, jobject array) {
  return guarded(env,
                 [&](Converter& converter) { return static_cast<jint>(dynamic::type_of(array_in(converter, array))); });
}

SINTER_NATIVE(jobject, shape, jobject array) {
  return guarded(env, [&](Converter& converter) {
    return converter.object_of(shape_of(masked::settled(array_in(converter, array))));
  });
}

SINTER_NATIVE(jint, device, jobject array) {
  return guarded(env, [&](Converter& converter) {
    const Device device = array != nullptr ? device_of(array_in(converter, array)) : current_device();
    return static_cast<jint>(DeviceAccess::context_of(device).number());
  });
}

SINTER_NATIVE(jobject, devices) {
  return guarded(env, [&](Converter& converter) {
    List rows;
    for (const Device& device : devices()) rows.emplace_back(List{device.name(), device.is_gpu()});
    return converter.object_of(rows);
  });
}

SINTER_NATIVE(jlong, newGenerator, jlong seed, jlong draws) {
  return guarded(env, [&](Converter& /*converter*/) -> jlong {
    const Generator::State state{static_cast<std::uint64_t>(seed), static_cast<std::uint64_t>(draws)};
    return java::add_resource({nullptr, std::make_shared<Generator>(Generator::from_state(state))});
  });
}

/// The seed, the count of draws, and the seed of one stream.
SINTER_NATIVE(jobject, generatorState, jobject generator, jlong stream) {
  return guarded(env, [&](Converter& converter) {
    const std::shared_ptr<Generator> own = java::resource_at(converter.id_of(generator)).generator;
    const Generator::State state = own->state();
    List words;
    for (const std::uint64_t word :
         {state.seed, state.draws, own->stream(static_cast<std::uint64_t>(stream)).state().seed})
      words.emplace_back(static_cast<std::int64_t>(word));
    return converter.object_of(words);
  });
}

SINTER_NATIVE(void, free, jlong id) { java::free_resource(id); }

SINTER_NATIVE(jlong, counter, jint which) {
  const Stats now = stats();
  return std::array{now.launches, now.compiles, now.disk_hits, now.bytes_in_use, now.peak_bytes, now.bytes_pooled}
      [static_cast<size_t>(which)];
}
