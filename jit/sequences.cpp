#include "sequences.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "base/containers.hpp"
#include "emit/kernel_text.hpp"
#include "emit/sequence.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// By their sources.
using Members = std::map<std::string_view, const Kernel*>;

/// The small kernels that come often, and next to others that do. A plan has one such set, and so one more build.
Members choose_members(const Plan& plan, const Target& target) {
  std::vector<const Kernel*> often;
  for (const Kernel& kernel : plan.kernels) often.push_back(kernel.text ? &kernel : nullptr);
  std::map<std::string_view, int64_t> counts;
  for (int round = 0; round < 2; ++round) {
    counts.clear();
    for (size_t i = 0; i < often.size(); ++i) {
      if (often[i] && ((i > 0 && often[i - 1]) || (i + 1 < often.size() && often[i + 1])))
        ++counts[often[i]->source.text];
    }
    for (const Kernel*& kernel : often) {
      if (kernel && counts[kernel->source.text] < tuning::min_sequence_repeats) kernel = nullptr;
    }
  }
  std::erase(often, nullptr);
  if (std::ssize(often) < tuning::min_sequenced_launches) return {};
  std::stable_sort(often.begin(), often.end(),
                   [&](const Kernel* a, const Kernel* b) { return counts[a->source.text] > counts[b->source.text]; });
  Members members;
  int64_t local_bytes = 0;
  for (const Kernel* kernel : often) {
    if (std::ssize(members) == tuning::max_sequence_members) break;
    if (local_bytes + kernel->local_bytes > target.local_memory_bytes) continue;
    if (members.emplace(kernel->source.text, kernel).second) local_bytes += kernel->local_bytes;
  }
  return members;
}

/// Memory that passes from buffer to buffer by donation.
struct Storage {
  BufferId first, last;
  bool was_filled;
  bool is_written = false, is_dead = false;
  /// What the table says of it.
  int64_t word = 0;
};

/// Some kernels in a row, and the memory that they touch.
class Run {
 public:
  Run(const Plan& plan, const Tape& tape) : plan_(plan), tape_(tape) {}

  /// Whether its slots are sure to be enough with one more kernel.
  bool has_room_for(const Kernel& kernel) const {
    const auto is_new = [&](const Argument& argument) {
      return argument.value.is<Argument::Buffer>() && !places_.contains(argument.value.as<Argument::Buffer>().id);
    };
    const auto more = static_cast<size_t>(std::count_if(kernel.arguments.begin(), kernel.arguments.end(), is_new));
    return slots_ + more < sequence_slots && std::ssize(kernels_) < tuning::longest_sequence;
  }

  void add(const Kernel& kernel) {
    kernels_.push_back(&kernel);
    for (const BufferId id : kernel.reads) storage_for(id, true);
    for (const auto& [receiver, donor] : kernel.donations) {
      storage_for(donor, true).last = receiver;
      places_[receiver] = places_[donor];
    }
    for (const BufferId id : kernel.writes) storage_for(id, false).is_written = true;
    for (const BufferId id : kernel.last_uses) {
      Storage& storage = storages_[places_.at(id)];
      storage.is_dead |= storage.last == id;
      if (storage.last == id && is_scratch(storage)) --slots_;
    }
  }

  const std::vector<const Kernel*>& kernels() const { return kernels_; }

  /// All of the kernel but its source. It adds a scratch buffer, and its entries to the table.
  Kernel joined(const Members& members, BufferId table, std::vector<BufferPlan>& buffers) {
    const BufferId scratch = buffers.size();
    const int64_t scratch_bytes = lay_out_scratch();
    buffers.push_back({DType::u8, scratch_bytes});
    Kernel kernel = with_buffers(scratch);
    std::vector<Argument>& words = buffers[table].table;
    kernel.reads.push_back(table);
    append(kernel.arguments, {{Argument::Buffer{table, false}, sizeof(void*)},
                              {Argument::Size{std::ssize(words)}, sizeof(std::int32_t)},
                              {Argument::Size{std::ssize(kernels_)}, sizeof(std::int32_t)}});
    Traffic traffic;
    for (const Kernel* member : kernels_) {
      const int64_t number = std::distance(members.begin(), members.find(member->source.text));
      words.push_back({Argument::Size{member->groups << 32 | number}, sizeof(Bits)});
      for (const Argument& argument : member->arguments) {
        const auto* buffer = argument.value.get_if<Argument::Buffer>();
        words.push_back(buffer ? Argument{Argument::Size{storages_[places_[buffer->id]].word}, sizeof(Bits)}
                               : argument);
      }
      const Traffic own = traffic_of(*member, plan_);
      traffic = {traffic.bytes_read + own.bytes_read, traffic.bytes_written + own.bytes_written};
      kernel.notes += member->notes;
    }
    buffers[table].size = std::ssize(words);
    kernel.traffic = traffic;
    return kernel;
  }

 private:
  Storage& storage_for(BufferId id, bool was_filled) {
    const auto [place, is_new] = places_.try_emplace(id, storages_.size());
    if (is_new) {
      storages_.push_back({id, id, was_filled});
      ++slots_;
    }
    return storages_[place->second];
  }

  bool outlives_plan(BufferId id) const { return id < tape_.size() && (tape_[id].survives || tape_[id].output); }
  bool is_scratch(const Storage& storage) const {
    return !storage.was_filled && storage.is_dead && !outlives_plan(storage.last);
  }

  /// Returns its size. It is the first slot.
  int64_t lay_out_scratch() {
    constexpr int64_t alignment = 256;  // as a buffer's, whose last vector may be read whole
    const auto bytes_of = [&](BufferId id) {
      return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max(plan_.buffers[id].bytes(), alignment))));
    };
    std::map<int64_t, std::vector<int64_t>> vacant;  // by size
    int64_t end = 0;
    for (const Kernel* kernel : kernels_) {
      for (const BufferId id : kernel->writes) {
        Storage& storage = storages_[places_[id]];
        if (!is_scratch(storage) || storage.first != id) continue;
        std::vector<int64_t>& words = vacant[bytes_of(id)];
        if (words.empty()) words.push_back(std::exchange(end, end + bytes_of(id)) << 8);
        storage.word = words.back();
        words.pop_back();
      }
      for (const BufferId id : kernel->last_uses) {
        const Storage& storage = storages_[places_[id]];
        if (is_scratch(storage) && storage.last == id) vacant[bytes_of(id)].push_back(storage.word);
      }
    }
    return std::max(end, alignment);
  }

  Kernel with_buffers(BufferId scratch) {
    Kernel kernel;
    kernel.owner = kernels_.back()->owner;
    kernel.group_size = kernels_[0]->group_size;
    kernel.schedule = fmt::format("{} small kernels in one group", kernels_.size());
    kernel.writes = kernel.last_uses = {scratch};
    kernel.arguments = {{Argument::Buffer{scratch, true}, sizeof(void*)}};
    for (Storage& storage : storages_) {
      if (is_scratch(storage)) continue;
      const auto& [first, last, was_filled, is_written, is_dead, word] = storage;
      const bool is_result = is_written && (!is_dead || outlives_plan(last));
      storage.word = std::ssize(kernel.arguments);
      kernel.arguments.push_back({Argument::Buffer{was_filled ? first : last, is_written}, sizeof(void*)});
      if (was_filled) kernel.reads.push_back(first);
      if (is_result) kernel.writes.push_back(last);
      if (is_result && was_filled) kernel.donations.push_back({last, first});
      if (was_filled && first != last) kernel.last_uses.push_back(first);
      if (is_dead) kernel.last_uses.push_back(last);
    }
    kernel.arguments.resize(sequence_slots, Argument(kernel.arguments[0]));
    return kernel;
  }

  const Plan& plan_;
  const Tape& tape_;
  std::vector<const Kernel*> kernels_;
  std::vector<Storage> storages_;
  std::map<BufferId, size_t> places_;
  size_t slots_ = 0;  // of the storages that are not known to be scratch
};

}  // namespace

bool suits_sequence(const Kernel& kernel, const Cost& cost, const Target& target) {
  if (!kernel.text->user_functions.empty() || kernel.groups > tuning::max_sequenced_groups(target)) return false;
  const double on_one_unit = (cost.least - cost_of_launch(target)) * target.compute_units;
  return !target.gpu_schedules || (kernel.group_size == tuning::gpu_group && on_one_unit <= 2 * cost_of_launch(target));
}

void join_sequences(Plan& plan, const Tape& tape, const Target& target, const Refusals& refusals) {
  const Members members = choose_members(plan, target);
  if (members.empty()) return;
  std::vector<const Kernel*> texts;
  for (const auto& [source, kernel] : members) texts.push_back(kernel);
  const Source source = source_of_sequence(texts, target);
  if (refusals.contains(source.text)) return;

  const BufferId table = plan.buffers.size();
  plan.buffers.push_back({DType::u64, 0});
  std::vector<Kernel> kernels;
  for (auto next = plan.kernels.begin(); next != plan.kernels.end();) {
    Run run(plan, tape);
    for (auto kernel = next; kernel != plan.kernels.end(); ++kernel) {
      if (!kernel->text || !members.contains(kernel->source.text) || !run.has_room_for(*kernel)) break;
      run.add(*kernel);
    }
    if (run.kernels().empty()) {
      kernels.push_back(*next++);
    } else {
      kernels.push_back(run.joined(members, table, plan.buffers));
      kernels.back().source = source;
      next += std::ssize(run.kernels());
    }
  }
  plan.kernels = std::move(kernels);
}

}  // namespace sinter::jit
