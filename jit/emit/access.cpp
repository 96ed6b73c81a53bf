#include "emit/access.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "emit/arithmetic.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// Up to this stride, whole vectors and a shuffle beat single loads.
constexpr int64_t max_shuffled_stride = 4;
/// Of the text of one inlined call.
constexpr int draw_cost = 80;

DType stored_type(DType type) { return type == DType::boolean ? DType::u8 : type; }

const char* space_of(const Memory* memory) {
  return memory->space == Memory::Space::global ? "global " : memory->space == Memory::Space::group ? "local " : "";
}

Type words_of(DType type, int64_t size) {
  const auto bytes = static_cast<int>(size) * size_of(type);
  return bytes == 2 ? Type{DType::u16} : Type{DType::u32, bytes / 4};
}

}  // namespace

Value AccessWriter::address(const Memory* memory, const Index& index) {
  return memory->space == Memory::Space::global ? indices_.place(memory, index) : indices_.literal(index);
}

// In two steps, so that the first leaves the loop as a pointer. A 32-bit sum would be redone and widened each time.
std::string AccessWriter::place_of(const Memory* memory, const Index& index, bool writes) {
  const Index moving = indices_.innermost_part(index);
  const std::string base = address(memory, index - moving).text;
  const Value step = memory->space == Memory::Space::global ? indices_.offset(moving) : indices_.literal(moving);
  return fmt::format("{} + {} + {}", writer_.pointer(memory, writes), base, step.text);
}

std::string AccessWriter::vector_at(const Memory* memory, const Index& index, int lanes, bool writes) {
  const std::string place = place_of(memory, index, writes);
  return fmt::format("({}{}{}*)({})", space_of(memory), writes ? "" : "const ",
                     writer_.unaligned_name({memory->type, lanes}), place);
}

std::string AccessWriter::guarded(const std::string& access, const Index& index, int64_t size, Type type) {
  // Which of an item's elements can pass the end would vary with the size, and the text with that.
  const bool moves = indices_.is_specialised() && !index.invariant_part().is_constant();
  if (!moves && index.range().within(0, size - 1)) return access;
  const std::string bits = type_name({detail::unsigned_of_size(size_of(writer_.index_type()))});
  return fmt::format("({0}){1} < ({0}){2} ? {3} : ({4})0", bits, indices_.offset(index).text, indices_.bound(size).text,
                     access, writer_.name(type));
}

Value AccessWriter::load(const Memory* memory, const Index& index) {
  if (const std::optional<Var> lane = indices_.lanes_in(index.vars())) {
    const Value stored = load_vector(memory, index, *lane);
    return from_stored(writer_, stored.type.with(memory->type), stored);
  }
  const Type type{stored_type(memory->type)};
  std::string text = fmt::format("{}[{}]", writer_.pointer(memory), address(memory, index).text);
  if (memory->space == Memory::Space::global && writer_.target().gpu_schedules)
    text = guarded(text, index, memory->size, type);
  return from_stored(writer_, {memory->type}, writer_.snapshot(type, text));
}

Value AccessWriter::load_vector(const Memory* memory, const Index& index, const Var& lane) {
  const int64_t lanes = lane.extent();
  const Type type{stored_type(memory->type), static_cast<int>(lanes)};
  const auto whole = [&](const Index& start) {
    const std::string text = "*" + vector_at(memory, start, type.lanes, false);
    return memory->space == Memory::Space::global ? writer_.define(type, text) : writer_.snapshot(type, text);
  };
  std::vector<std::string> parts;
  const int64_t stride = index.stride(lane);
  const Index first = index.substitute(lane, 0);
  if (!index.linear_in(lane)) {
    const Value places = address(memory, index);
    for (int64_t i = 0; i < lanes; ++i)
      parts.push_back(fmt::format("{}[{}]", writer_.pointer(memory), lane_of(places, i)));
  } else if (stride == 1) {
    return whole(first);
  } else if (std::abs(stride) <= max_shuffled_stride) {
    // The last vector ends at the last element that is wanted, so nothing is read past the buffer.
    const int64_t low = std::min<int64_t>(stride * (lanes - 1), 0);
    const int64_t last_start = (std::abs(stride) - 1) * (lanes - 1);
    std::map<int64_t, Value> vectors;
    for (int64_t i = 0; i < lanes; ++i) {
      const int64_t place = stride * i - low;
      const int64_t start = std::min(place / lanes * lanes, last_start);
      if (!vectors.contains(start)) vectors.emplace(start, whole(first + low + start));
      parts.push_back(lane_of(vectors.at(start), place - start));
    }
  } else {
    const std::string base = address(memory, first).text;
    const std::string pitch = indices_.stride(stride).text;
    for (int64_t i = 0; i < lanes; ++i)
      parts.push_back(fmt::format("{}[{} + {} * {}]", writer_.pointer(memory), base, i, pitch));
  }
  return make_vector(writer_, type.element, parts);
}

void AccessWriter::store(const Memory* memory, const Index& index, const Value& value, bool past_caches) {
  const std::optional<Var> lane = indices_.lanes_in(index.vars());
  const std::string pointer = writer_.pointer(memory, true);
  if (!lane) {
    writer_.line(fmt::format("{}[{}] = {};", pointer, address(memory, index).text, to_stored(writer_, value)));
    return;
  }
  const auto lanes = static_cast<int>(lane->extent());
  const Value stored{to_stored(writer_, splat(writer_, value, lanes)), {stored_type(memory->type), lanes}};
  const Index first = index.substitute(*lane, 0);
  const int64_t stride = index.stride(*lane);
  if (!index.linear_in(*lane)) {
    for (int i = 0; i < lanes; ++i)
      writer_.line(
          fmt::format("{}[{}] = {};", pointer, address(memory, index.substitute(*lane, i)).text, lane_of(stored, i)));
  } else if (stride != 1) {
    const std::string base = address(memory, first).text;
    const std::string pitch = indices_.stride(stride).text;
    for (int i = 0; i < lanes; ++i)
      writer_.line(fmt::format("{}[{} + {} * {}] = {};", pointer, base, i, pitch, lane_of(stored, i)));
  } else if (past_caches && lanes * size_of(memory->type) >= 64 &&
             (memory->type != DType::f64 || writer_.target().has_fp64)) {
    writer_.line(fmt::format("{}({}, {});", writer_.helpers().call("store_past_caches", stored.type),
                             place_of(memory, first, true), stored.text));
  } else {
    writer_.line(fmt::format("*{} = {};", vector_at(memory, first, lanes, true), stored.text));
  }
}

Value AccessWriter::places_of(const Index& index, const Value& offset) {
  Value moved = convert(writer_, offset, writer_.index_type());
  if (index == 0) return moved;
  const Value base = indices_.offset(index);
  return writer_.define(base.type.lanes > 1 ? base.type : moved.type, fmt::format("{} + {}", base.text, moved.text));
}

Value AccessWriter::gather(const Memory* memory, const Index& index, const Value& offset) {
  indices_.check_fits(memory->size);
  const Value places = places_of(index, offset);
  std::vector<std::string> parts;
  for (int lane = 0; lane < places.type.lanes; ++lane)
    parts.push_back(fmt::format("{}[{}]", writer_.pointer(memory), lane_of(places, lane)));
  return from_stored(writer_, places.type.with(memory->type), make_vector(writer_, stored_type(memory->type), parts));
}

void AccessWriter::update(const Store& store, const std::string& place, const Value& value) {
  if (store.mode == Store::Mode::replace) return writer_.line(fmt::format("{} = {};", place, value.text));
  if (store.mode == Store::Mode::raise)
    return writer_.line(fmt::format("if (atomic_xchg((global int*)(&{0} + 1), 1) == 0) {0} = {1};", place, value.text));
  if (store.mode == Store::Mode::add || store.mode == Store::Mode::max) {
    const Opcode opcode = store.mode == Store::Mode::add ? Opcode::add : Opcode::maximum;
    const Value both = apply(writer_, opcode, value.type, {writer_.snapshot(value.type, place), value});
    return writer_.line(fmt::format("{} = {};", place, both.text));
  }
  std::string function = store.mode == Store::Mode::max_atomically ? "atomic_max" : "atomic_add";
  if (size_of(value.type.element) == 8)
    function =
        writer_.helpers().call(store.memory->space == Memory::Space::global ? "add_global" : "add_local", value.type);
  writer_.line(fmt::format("{}(&{}, {});", function, place, value.text));
}

void AccessWriter::scatter(const Store& store, const Value& offset, const Value& value, const Value& guard, int lanes) {
  indices_.check_fits(store.memory->size);
  const Value places = places_of(store.index, offset);
  const Value stored{to_stored(writer_, value), value.type.with(stored_type(store.memory->type))};
  const std::string pointer = writer_.pointer(store.memory, true);
  const auto write_lane = [&](int lane) {
    update(store, fmt::format("{}[{}]", pointer, lane_of(places, lane)),
           {lane_of(stored, lane), {stored.type.element}});
  };
  const auto test = [&](const char* helper) {
    const std::string function =
        guard.type.lanes > 1 ? writer_.helpers().call(helper, guard.type.with(DType::i32)) : "";
    return fmt::format("if ({}({}))", function, guard.text);
  };
  // Most vectors are stored whole, or not at all.
  writer_.block(test("all_lanes"), [&] {
    for (int lane = 0; lane < lanes; ++lane) write_lane(lane);
  });
  if (guard.type.lanes == 1) return;
  writer_.block("else " + test("any_lane"), [&] {
    for (int lane = 0; lane < lanes; ++lane)
      writer_.block(fmt::format("if ({})", lane_of(guard, lane)), [&] { write_lane(lane); });
  });
}

void AccessWriter::combine_into(const Memory* memory, int64_t element, Opcode opcode, const Value& value) {
  const std::string place = value.type.lanes > 1 ? "*" + vector_at(memory, element, value.type.lanes, true)
                                                 : fmt::format("{}[{}]", writer_.pointer(memory, true), element);
  const Value both = apply(writer_, opcode, value.type, {writer_.snapshot(value.type, place), value});
  writer_.line(fmt::format("{} = {};", place, both.text));
}

void AccessWriter::prefetch(const Memory* memory, const Index& index) {
  writer_.line(fmt::format("{}((global const uchar*)({}));", writer_.helpers().call("fetch_early", {DType::u8}),
                           place_of(memory, index, false)));
}

Value AccessWriter::load_aligned_vector(const Memory* memory, const Index& vector, int64_t size) {
  const Type words = words_of(memory->type, size);
  const std::string text = fmt::format("((global const {}*){})[{}]", type_name(words), writer_.pointer(memory),
                                       indices_.offset(vector).text);
  return writer_.snapshot(words, guarded(text, vector, ceil_div(memory->size, size), words));
}

Value AccessWriter::unpack(const Value& words, DType type, int64_t element) {
  const Type vector{stored_type(type), words.type.lanes * size_of(words.type.element) / size_of(type)};
  const Value all = writer_.define(vector, fmt::format("as_{}({})", writer_.name(vector), words.text));
  return from_stored(writer_, {type}, writer_.define({vector.element}, lane_of(all, element)));
}

void AccessWriter::store_aligned_vector(const Memory* memory, const Index& vector, const std::vector<Value>& elements) {
  std::vector<std::string> lanes;
  lanes.reserve(elements.size());
  for (const Value& element : elements) lanes.push_back(to_stored(writer_, element));
  const Value whole = make_vector(writer_, stored_type(memory->type), lanes);
  writer_.line(fmt::format("((global {}*){})[{}] = {};", writer_.name(whole.type), writer_.pointer(memory, true),
                           indices_.offset(vector).text, whole.text));
}

Value AccessWriter::draw(DType type, const Value& key, const Value& number, const Index& index) {
  const int per_block = 16 / size_of(type);
  const auto call = [&](const char* helper, Type result, const std::string& place) {
    const char* widen = writer_.index_type() == DType::i32 ? "(uint)" : "";
    const std::string text =
        fmt::format("{}({}, {}, {}{})", writer_.helpers().call(helper, result), key.text, number.text, widen, place);
    if (!writer_.is_defined(result, text)) writer_.helpers().call(helper, result, draw_cost);
    return writer_.define(result, text);
  };
  const std::optional<Var> lane = indices_.lanes_in(index.vars());
  if (!lane) {
    // Neighbouring elements name the same block, which is then computed once.
    const Value block = call("draw_blocks", {type, per_block}, indices_.offset(div(index, per_block)).text);
    const Index element = mod(index, per_block);
    if (element.is_constant()) return writer_.define({type}, lane_of(block, element.constant()));
    return writer_.define({type}, fmt::format("{}({}, {})", writer_.helpers().call("lane_at", block.type), block.text,
                                              indices_.literal(element).text));
  }

  const Type run{type, 4 * per_block};
  const auto run_from = [&](const Index& first) {
    const Index phase = mod(first, 2 * run.lanes);
    if (phase != 0 && phase != run.lanes) return call("draw_run", run, indices_.offset(first).text);
    // Two vectors side by side share eight blocks.
    const Value words = call("philox", {DType::u64, 16}, indices_.offset(div(first, 2 * run.lanes) * 8).text);
    const std::string helper = writer_.helpers().call("from_words", run, is_float(type) ? draw_cost : 0);
    return writer_.define(run, fmt::format("{}(as_uint16({}.{}))", helper, words.text, phase == 0 ? "lo" : "hi"));
  };
  const auto lanes = static_cast<int>(lane->extent());
  std::vector<std::string> parts;
  const int64_t stride = index.linear_in(*lane) ? index.stride(*lane) : 0;
  if (stride >= 1 && stride <= tuning::short_reduction) {
    // The columns of short rows name the same runs, which are then computed once.
    const Index first = index.substitute(*lane, 0);
    const int64_t column = mod(first.constant(), stride).constant();
    if (stride == 1 && lanes == run.lanes) return run_from(first);
    for (int64_t place = column; place < lanes * stride; place += stride)
      parts.push_back(lane_of(run_from(first - column + place / run.lanes * run.lanes), place % run.lanes));
  } else {
    const Value places = indices_.offset(index);
    for (int i = 0; i < lanes; ++i)
      parts.push_back(lane_of(call("draw_one", {type, per_block}, lane_of(places, i)), 0));
  }
  return make_vector(writer_, type, parts);
}

}  // namespace sinter::jit
