#include "values.hpp"

#include <bit>

#include "dynamic/failure.hpp"

namespace sinter::detail::java {
namespace {

using dynamic::List, dynamic::Literal, dynamic::Value;

/// The first number of a `long[]`, as in `Native.java`.
enum class Tag : std::uint8_t { flag, integer, real, single, type, slice, ellipsis, device };

struct Classes {
  jclass native, resource, array, object, objects, bytes, longs;
  jfieldID id;
  jmethodID new_array, raise;
  jobject usual;
} classes;

}  // namespace

bool find_classes(JNIEnv* env) {
  for (const auto& [found, name] : {std::pair(&classes.native, "sinter/Native"),
                                    {&classes.resource, "sinter/Resource"},
                                    {&classes.array, "sinter/Array"},
                                    {&classes.object, "java/lang/Object"},
                                    {&classes.objects, "[Ljava/lang/Object;"},
                                    {&classes.bytes, "[B"},
                                    {&classes.longs, "[J"}}) {
    jclass local = env->FindClass(name);
    if (local == nullptr) return false;
    *found = static_cast<jclass>(env->NewGlobalRef(local));
  }
  classes.id = env->GetFieldID(classes.resource, "id", "J");
  classes.new_array = env->GetMethodID(classes.array, "<init>", "(J)V");
  classes.raise = env->GetStaticMethodID(classes.native, "raise", "(I[B)V");
  classes.usual = env->NewGlobalRef(
      env->GetStaticObjectField(classes.native, env->GetStaticFieldID(classes.native, "USUAL", "Ljava/lang/Object;")));
  return env->ExceptionCheck() == JNI_FALSE;
}

bool Converter::is_usual(jobject object) const { return env_->IsSameObject(object, classes.usual) != JNI_FALSE; }

std::int64_t Converter::id_of(jobject resource) const { return env_->GetLongField(resource, classes.id); }

std::string Converter::text_of(jbyteArray utf8) const {
  const jsize size = env_->GetArrayLength(utf8);
  std::string text(static_cast<size_t>(size), '\0');
  env_->GetByteArrayRegion(utf8, 0, size, reinterpret_cast<jbyte*>(text.data()));
  return text;
}

Value Converter::tagged_value(jlongArray tagged) const {
  std::array<jlong, 4> words{};
  env_->GetLongArrayRegion(tagged, 0, env_->GetArrayLength(tagged), words.data());
  const auto bound = [&](size_t i) { return words[i] == INT64_MIN ? slice::Bound(none) : words[i]; };
  switch (static_cast<Tag>(words[0])) {
    case Tag::flag: return words[1] != 0;
    case Tag::integer: return std::int64_t{words[1]};
    case Tag::real: return std::bit_cast<double>(words[1]);
    case Tag::single: return Literal{std::bit_cast<double>(words[1]), DType::f32};
    case Tag::type: return static_cast<DType>(words[1]);
    case Tag::slice: return slice(bound(1), bound(2), bound(3));
    case Tag::ellipsis: return ellipsis;
    default: return devices().at(static_cast<size_t>(words[1]));
  }
}

Value Converter::value_of(jobject object) {
  const auto is = [&](jclass kind) { return env_->IsInstanceOf(object, kind) != JNI_FALSE; };
  if (object == nullptr) return none;
  if (is(classes.longs)) return tagged_value(static_cast<jlongArray>(object));
  if (is(classes.bytes)) return text_of(static_cast<jbyteArray>(object));
  if (is(classes.resource)) {
    Resource resource = resource_at(id_of(object));
    return resource.array ? Value(std::move(resource.array)) : generators_.emplace_back(resource.generator).get();
  }
  List items;
  auto* const all = static_cast<jobjectArray>(object);
  for (jsize i = 0; i < env_->GetArrayLength(all); ++i) {
    jobject item = env_->GetObjectArrayElement(all, i);
    items.push_back(value_of(item));
    env_->DeleteLocalRef(item);
  }
  return items;
}

jbyteArray Converter::bytes_of(std::string_view text) const {
  const auto size = static_cast<jsize>(text.size());
  jbyteArray bytes = checked(env_->NewByteArray(size));
  env_->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<const jbyte*>(text.data()));
  return bytes;
}

jobject Converter::object_of(const Value& value) const {
  if (const auto* array = value.get<Handle>())
    return checked(env_->NewObject(classes.array, classes.new_array, jlong{add_resource({*array, nullptr})}));
  if (const auto* text = value.get<std::string>()) return bytes_of(*text);
  if (const auto* number = value.get<Literal>()) {
    const auto word = static_cast<jlong>(number->value.bits);
    jlongArray one = checked(env_->NewLongArray(1));
    env_->SetLongArrayRegion(one, 0, 1, &word);
    return one;
  }
  const auto* items = value.get<List>();
  if (items == nullptr) return nullptr;
  jobjectArray all = checked(env_->NewObjectArray(static_cast<jsize>(items->size()), classes.object, nullptr));
  for (jsize i = 0; i < std::ssize(*items); ++i) {
    jobject item = object_of((*items)[static_cast<size_t>(i)]);
    env_->SetObjectArrayElement(all, i, item);
    env_->DeleteLocalRef(item);
  }
  return all;
}

void Converter::raise_current() const noexcept {
  const auto raise = [&](int status, const char* message) {
    env_->CallStaticVoidMethod(classes.native, classes.raise, status, bytes_of(message));
  };
  try {
    try {
      throw;
    } catch (const Freed&) {
      raise(0, "the array has been freed, by close or by the end of its scope");
    } catch (const Thrown&) {
      throw;
    } catch (...) {
      const dynamic::Failure failure = dynamic::current_failure();
      raise(static_cast<int>(failure.status), failure.message);
    }
  } catch (const Thrown&) {  // Java sees it when we return
  }
}

}  // namespace sinter::detail::java
