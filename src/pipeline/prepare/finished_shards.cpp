#include "pipeline/prepare/finished_shards.h"

#include "common/findings.h"
#include "data/shards/layout.h"
#include "data/shards/manifest.h"

namespace verto::pipeline {
namespace {

// A journal is the candidates' numbers, then a hash of the recipe, those numbers and the shard's checksum.
constexpr std::size_t journal_seal_bytes = sizeof(data::shard_layout::Digest);

std::string_view journal_numbers(const MappedFile& journal) {
  return journal.bytes().substr(0, journal.bytes().size() - journal_seal_bytes);
}

bool vouches_for(const MappedFile& journal, const data::ShardInfo& shard, const std::string& recipe) {
  return journal.bytes().size() >= journal_seal_bytes &&
         journal.bytes().ends_with(Hasher()
                                       .add_field(recipe)
                                       .add_bytes(journal_numbers(journal))
                                       .add_field(shard.checksum)
                                       .digest());
}

}  // namespace

std::filesystem::path journal_path(const std::filesystem::path& shard) {
  return std::filesystem::path(shard).replace_extension(".journal");
}

JournalWriter::JournalWriter(const std::filesystem::path& shard, const std::string& recipe)
    : file_(journal_path(shard)) {
  seal_.add_field(recipe);
}

void JournalWriter::add_dropped(std::int64_t candidate) {
  file_.write(data::shard_layout::bytes_of(candidate));
  seal_.add_number(candidate);
}

void JournalWriter::commit(const data::ShardInfo& shard) {
  file_.write(seal_.add_field(shard.checksum).digest());
  file_.commit();
}

FinishedShards::FinishedShards(const std::filesystem::path& folder, const std::string& recipe) {
  // The first shard that is missing or damaged ends the search, and is simply made again.
  Findings().attempt([&] {
    while (true) {
      const std::filesystem::path path = data::shard_path(folder, shards_.size());
      MappedFile journal(journal_path(path));
      data::Shard shard(path);
      if (!vouches_for(journal, shard.info(), recipe) || shard.info().first_pair != pairs_) return;
      shard.verify();
      pairs_ += shard.info().pairs;
      journals_.push_back(std::move(journal));
      shards_.push_back(std::move(shard));
    }
  });
}

std::optional<std::int64_t> FinishedShards::claim() {
  if (claimed_ == pairs_) return std::nullopt;
  const std::int64_t candidate = candidates_++;
  const std::int64_t shard_pairs = shards_.front().info().pairs;
  const std::string_view dropped =
      journal_numbers(journals_[static_cast<std::size_t>(claimed_ / shard_pairs)]);
  if (journal_place_ + sizeof candidate <= dropped.size() &&
      data::shard_layout::load<std::int64_t>(dropped, journal_place_) == candidate) {
    journal_place_ += sizeof candidate;
    return std::nullopt;
  }
  if ((claimed_ + 1) % shard_pairs == 0) journal_place_ = 0;
  return claimed_++;
}

void FinishedShards::read(std::int64_t number, data::EncodedPair& pair) const {
  const std::int64_t shard_pairs = shards_.front().info().pairs;
  shards_[static_cast<std::size_t>(number / shard_pairs)].read(number % shard_pairs, pair);
}

}  // namespace verto::pipeline
