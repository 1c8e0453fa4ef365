// walk_epoch SHARDS_FOLDER: takes one whole epoch from the batch stream, and prints what came as JSON.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <vector>

#include "data/batching/batch_stream.h"
#include "data/shards/shard_set.h"

namespace {

void walk_epoch(const std::filesystem::path& folder) {
  const verto::data::Manifest manifest = verto::data::read_manifest(folder);
  const verto::data::ShardSet shards(folder, manifest);
  verto::data::BatchStream stream(shards, {{.pairs = shards.size()}}, {}, {.batch_tokens = 4096}, /*seed=*/1);

  std::vector<bool> is_seen(static_cast<std::size_t>(shards.size()));  // the only memory that grows
  std::vector<bool> is_drawn_early(manifest.shards.size());
  std::int64_t pairs = 0;
  std::int64_t source_tokens = 0;
  while (stream.position().epoch == 0) {
    const verto::data::Update update = stream.next();
    source_tokens += update.source_tokens;
    for (const verto::data::Batch& batch : update.batches) {
      for (const std::int64_t number : batch.pair_numbers) {
        is_seen[static_cast<std::size_t>(number)] = true;
        if (++pairs * 100 <= shards.size()) is_drawn_early[shards.shard_of(number)] = true;
      }
    }
  }
  const bool each_once = pairs == shards.size() && std::ranges::count(is_seen, false) == 0 &&
                         source_tokens == manifest.stats.kept().source_tokens;
  fmt::print(R"({{"pairs": {}, "each_pair_once": {}, "shards": {}, "shards_in_first_percent": {}}})"
             "\n",
             pairs, each_once, manifest.shards.size(), std::ranges::count(is_drawn_early, true));
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::fputs("usage: walk_epoch SHARDS_FOLDER\n", stderr);
    return 2;
  }
  try {
    walk_epoch(arguments[1]);
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}
