#include "data/filters/duplicates.h"

#include <algorithm>
#include <utility>

namespace verto::data {

bool DuplicateFilter::is_repeat(const TextPair& pair) {
  const std::uint64_t hash = std::max<std::uint64_t>(hash_pair(pair), 1);
  Table& table = tables_[hash >> 56U];
  if (table.used * 5 >= table.slots.size() * 4) table.grow();
  return !table.insert(hash);
}

bool DuplicateFilter::Table::insert(std::uint64_t hash) {
  std::size_t slot = hash % slots.size();
  for (; slots[slot] != 0; slot = slot + 1 == slots.size() ? 0 : slot + 1) {
    if (slots[slot] == hash) return false;
  }
  slots[slot] = hash;
  ++used;
  return true;
}

void DuplicateFilter::Table::grow() {
  const std::vector<std::uint64_t> old =
      std::exchange(slots, std::vector<std::uint64_t>(std::max<std::size_t>(16, slots.size() * 3 / 2)));
  used = 0;
  for (const std::uint64_t hash : old) {
    if (hash != 0) insert(hash);
  }
}

}  // namespace verto::data
