#include <stdexcept>

#include "fuzz/harness.h"
#include "support/resealing.h"
#include "support/sample_shards.h"
#include "support/scratch.h"

namespace {

void require_known_ids(const verto::TokenIds& ids, const verto::TokenizerStamp& tokenizer) {
  for (const verto::TokenId id : ids) {
    if (id < 0 || id >= tokenizer.size) throw std::logic_error("an id outside the vocabulary was read");
  }
}

void try_shard(std::string_view bytes) {
  static verto::testing::Scratch folder;
  // Writing over a file makes some file systems wait for the disk.
  std::filesystem::remove(folder / "input");
  try {
    const verto::Shard shard(folder.write("input", bytes));
    verto::EncodedPair pair;
    // From the end, so that a fault in the first block does not shield the others.
    for (std::int64_t index = shard.info().pairs - 1; index >= 0; --index) {
      shard.read(index, pair);
      require_known_ids(pair.source, shard.info().source);
      require_known_ids(pair.target, shard.info().target);
    }
    shard.verify();
  } catch (const verto::Error&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  try_shard(bytes);
  try_shard(verto::testing::resealed_shard(bytes));
  return 0;
}

std::vector<std::string> fuzz_seeds() {
  const verto::testing::Scratch folder;
  std::vector<std::string> seeds;
  for (const auto& [pairs, vocab] : {std::pair(1, 50), std::pair(3, 70'000), std::pair(70, 300)}) {
    verto::testing::write_sample_shards(folder.path(), verto::testing::random_pairs(pairs, vocab), pairs,
                                        vocab);
    seeds.push_back(folder.read("00000.shard"));
  }
  return seeds;
}
