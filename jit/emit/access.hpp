#pragma once

// Prints loads, stores and draws: as scalars, as a CPU's contiguous or strided vectors, or as a GPU's aligned ones.

#include <vector>

#include "emit/indices.hpp"
#include "emit/writer.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

class AccessWriter {
 public:
  AccessWriter(Writer& writer, IndexWriter& indices) : writer_(writer), indices_(indices) {}

  Value address(const Memory* memory, const Index& index);
  /// A scalar load that may lie outside its buffer is guarded, and then gives 0.
  Value load(const Memory* memory, const Index& index);
  /// `past_caches` suits an output that is too large to stay in them.
  void store(const Memory* memory, const Index& index, const Value& value, bool past_caches = false);
  /// These access each lane at its own place, `index + offset`, and in the order of the lanes.
  Value gather(const Memory* memory, const Index& index, const Value& offset);
  void scatter(const Store& store, const Value& offset, const Value& value, const Value& guard, int lanes);
  /// Into the first elements of an item's own array, one for each lane.
  void combine_into(const Memory* memory, int64_t element, Opcode opcode, const Value& value);
  void prefetch(const Memory* memory, const Index& index);

  /// A vector stays as raw words until an element is taken from it, so that nothing waits for it early.
  Value load_aligned_vector(const Memory* memory, const Index& vector, int64_t size);
  Value unpack(const Value& words, DType type, int64_t element);
  void store_aligned_vector(const Memory* memory, const Index& vector, const std::vector<Value>& elements);

  Value draw(DType type, const Value& key, const Value& number, const Index& index);

 private:
  Value places_of(const Index& index, const Value& offset);
  void update(const Store& store, const std::string& place, const Value& value);
  std::string place_of(const Memory* memory, const Index& index, bool writes);
  std::string vector_at(const Memory* memory, const Index& index, int lanes, bool writes);
  Value load_vector(const Memory* memory, const Index& index, const Var& lane);
  std::string guarded(const std::string& access, const Index& index, int64_t size, Type type);

  Writer& writer_;
  IndexWriter& indices_;
};

}  // namespace sinter::jit
