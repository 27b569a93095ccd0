#pragma once

#include <atomic>
#include <cstring>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "kscope/timing/ticks.hpp"
#include "kscope/timing/timer.hpp"

namespace kscope::detail {

/// Of the text, never its address, which a buffer shares among names. It is a constant for a literal.
[[gnu::always_inline]] inline std::uint64_t hash_name(std::string_view name) {
  const auto mix = [](std::uint64_t word) {
    const WideTicks product = WideTicks{word} * 0x9e3779b97f4a7c15U;
    return static_cast<std::uint64_t>(product >> 64U) ^ static_cast<std::uint64_t>(product);
  };
  const auto load = [&](auto word, std::size_t at) -> std::uint64_t {
    std::memcpy(&word, name.data() + at, sizeof word);
    return word;
  };
  const std::size_t size = name.size();
  if (size == 0) return 0;
  if (size < 4) {
    constexpr std::uint8_t byte = 0;
    return mix(load(byte, 0) << 16U | load(byte, size / 2) << 8U | load(byte, size - 1));
  }
  if (size < 8) return mix(load(std::uint32_t{}, 0) << 32U | load(std::uint32_t{}, size - 4));
  std::uint64_t hash = size;
#if defined(__GNUC__) && !defined(__CUDACC__)
#pragma GCC unroll 4
#endif
  for (std::size_t at = 0; at < size - 8; at += 8) hash = mix(hash ^ load(hash, at));
  return mix(hash ^ load(hash, size - 8));
}

/// Closed calls, in ticks. The sums are exact, so one reading can be subtracted from a later one.
struct CallSums {
  std::uint64_t count = 0;
  Ticks total = 0;
  WideTicks squares = 0;
  Ticks least = std::numeric_limits<Ticks>::max();
  Ticks most = 0;
};

struct ScopeNode;
inline constexpr ScopeNode* no_scope_node = nullptr;

/// A scope's children by name: a hash table with open addressing, never full.
struct ScopeIndex {
  ScopeNode* const* slots = &no_scope_node;
  std::size_t mask = 0;

  [[nodiscard]] inline ScopeNode* find(std::string_view name, std::uint64_t hash) const;
};

/// One path of one thread's tree. That thread writes it without a lock while others read. It is never freed.
struct alignas(64) ScopeNode : ScopeIndex {
  std::uint64_t hash = 0;
  std::string name;
  ScopeNode* parent = nullptr;

  std::atomic<std::uint64_t> sequence = 0;  ///< Twice the count; odd while a call is being added.
  std::atomic<Ticks> opened = 0;            ///< 0 while no call is open.
  std::atomic<Ticks> total = 0;
  std::atomic<Ticks> squares_low = 0;
  std::atomic<Ticks> squares_high = 0;
  std::atomic<Ticks> least = std::numeric_limits<Ticks>::max();  ///< These two since the last taking.
  std::atomic<Ticks> most = 0;

  std::atomic<ScopeNode*> first_child = nullptr;  ///< In the order of first use.
  std::atomic<ScopeNode*> next_sibling = nullptr;
  ScopeNode* last_child = nullptr;
  std::vector<ScopeNode*> table;
  std::uint32_t children = 0;
  std::uint32_t depth = 0;

  // The readers' part, under their lock.
  CallSums taken;
  Timer device;
  Timer device_taken;

  ScopeNode& add_child(std::string_view child_name, std::uint64_t child_hash);

  [[gnu::always_inline]] void close(Ticks now) {
    constexpr auto relaxed = std::memory_order_relaxed;
    constexpr auto release = std::memory_order_release;
    const Ticks began = opened.load(relaxed);
    const Ticks elapsed = now > began ? now - began : 0;  // Two cores' counters may differ a little.
    const WideTicks squares = (WideTicks{squares_high.load(relaxed)} << 64U | squares_low.load(relaxed)) +
                              WideTicks{elapsed} * elapsed;
    const std::uint64_t before = sequence.load(relaxed);
    sequence.store(before + 1, relaxed);
    opened.store(0, release);
    total.store(total.load(relaxed) + elapsed, release);
    squares_low.store(static_cast<Ticks>(squares), release);
    squares_high.store(static_cast<Ticks>(squares >> 64U), release);
    if (elapsed < least.load(relaxed)) least.store(elapsed, release);
    if (elapsed > most.load(relaxed)) most.store(elapsed, release);
    sequence.store(before + 2, release);
  }

  struct Reading {
    CallSums closed;
    Ticks opened = 0;
  };
  /// From any thread.
  [[nodiscard]] Reading read() const;

  /// For the child of a fork: leaves only the open call, from `now`, and the child that is open below it.
  void start_afresh(Ticks now, ScopeNode* open_child);
};

[[gnu::always_inline]] inline ScopeNode* ScopeIndex::find(std::string_view name, std::uint64_t hash) const {
  for (std::uint64_t slot = hash;; ++slot) {
    ScopeNode* const node = slots[slot & mask];
    if (node == nullptr) return nullptr;
    if (node->hash == hash && node->name.size() == name.size() &&
        (name.empty() || std::memcmp(node->name.data(), name.data(), name.size()) == 0)) [[likely]]
      return node;
  }
}

}  // namespace kscope::detail
