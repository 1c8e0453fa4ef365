#include "pipeline/prepare/rebuild.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/hash.h"
#include "common/text.h"
#include "pipeline/prepare/binarize.h"
#include "pipeline/prepare/changes.h"
#include "pipeline/prepare/checkpoint_guard.h"
#include "pipeline/prepare/stats_checks.h"
#include "pipeline/prepare/tokenizer_store.h"
#include "verto/version.h"

namespace verto {
namespace {

namespace fs = std::filesystem;

// New shards are made here while old ones may still be wanted.
fs::path waiting_room(const Config& config) {
  return config.run_folder().shards() / "unfinished";
}

void keep_tokenizers(const Config& config, const Groundwork& work) {
  const TokenizerPlan& plan = work.tokenizers;
  const bool is_trained = !plan.sides[0].is_given || !plan.sides[1].is_given;
  store_tokenizers(config, plan.pair(), plan.settings, is_trained ? *work.corpora.training_identity() : "");
}

std::string recipe_of(const Config& config, const Groundwork& work, const Exclusions& exclusions) {
  Hasher hasher;
  const auto add_settings = [&](const std::map<std::string, std::string>& settings) {
    for (const auto& [key, value] : settings) hasher.add_field(key).add_field(value);
  };
  add_settings(shard_settings(config));
  for (const TokenizerSide& side : work.tokenizers.sides) hasher.add_field(side.choice.identity);
  for (const Corpus& corpus : work.corpora.train) {
    add_settings(corpus.record.reading);
    for (const FileStamp& file : corpus.record.files) hasher.add_field(file.hash);
    hasher.add_number(corpus.source_pieces ? 1 : 0).add_number(corpus.target_pieces ? 1 : 0);
  }
  for (const HoldOut& range : {exclusions.valid, exclusions.test})
    hasher.add_field(fmt::format("{} {}", range.first, range.last));
  return hasher.add_field(fmt::format("{} {}", fmt::join(exclusions.overlap, " "), version())).digest();
}

void record_origins(const Config& config, const Groundwork& work, Manifest& manifest) {
  manifest.settings = shard_settings(config);
  manifest.settings.insert(work.tokenizers.settings.begin(), work.tokenizers.settings.end());
  manifest.train.clear();
  for (const Corpus& corpus : work.corpora.train) manifest.train.push_back(corpus.record);
  if (work.corpora.valid) manifest.valid = work.corpora.valid->record;
  manifest.test = work.corpora.test ? std::optional(work.corpora.test->record) : std::nullopt;
  if (work.survey) manifest.diagnostics = work.survey->diagnostics;
}

struct NewShards {
  Manifest manifest;  // all but the records of `scored`
  ScoredPairs scored;
};

NewShards write_shards(const Config& config, Groundwork& work, const fs::path& folder, Findings& findings,
                       Reporter& reporter) {
  const TokenizerPair tokenizers = work.tokenizers.pair();
  std::optional<TextSurveyor> surveyor;
  if (!work.survey) surveyor.emplace(config, work.corpora, SurveyNeeds{});
  const Exclusions exclusions =
      surveyor ? choose_exclusions(config, work.corpora, surveyor->reserved_sources(), reporter)
               : work.survey->exclusions;
  ShardOutput output(config, tokenizers, folder, recipe_of(config, work, exclusions));
  if (const std::int64_t reused = std::ssize(output.finished_shards().shards()); reused > 0) {
    reporter.say(
        fmt::format("keeping {} from an interrupted preparation", format_count(reused, "finished shard")));
  }
  EncodedData data = encode_corpora(config, work.corpora, tokenizers, exclusions,
                                    {surveyor ? &*surveyor : nullptr, &output}, reporter);
  if (surveyor) {
    work.survey = surveyor->finish();
    findings.add(work.survey->diagnostics);
  }
  NewShards made{.scored = std::move(work.survey->scored)};
  made.scored.complete_with(std::move(data.held_out));
  made.scored.measure(tokenizers, data.stats);
  check_stats(config, work.corpora, data.stats, findings);
  guard_data(config, work, data.identity, findings);
  if (!findings.has_errors()) require_unchanged(work.corpora);
  findings.throw_if_errors();

  made.manifest = {.data_identity = data.identity,
                   .source_tokenizer = stamp_of(tokenizers.source),
                   .target_tokenizer = stamp_of(tokenizers.target),
                   .stats = data.stats,
                   .shards = output.finish(),
                   .preparation = work.corpora.preparation,
                   .overlap = work.survey->exclusions.overlap};
  record_origins(config, work, made.manifest);
  return made;
}

void move_file(const fs::path& from, const fs::path& to) {
  std::error_code failure;
  fs::rename(from, to, failure);
  if (failure) throw_write_error(to, failure.value());
}

void clear_away_unfinished(const Config& config, std::size_t shards) {
  remove_spare_shards(config.run_folder().shards(), shards);
  if (is_folder(waiting_room(config))) discard(waiting_room(config));
}

}  // namespace

Manifest rebuild_shards(const Config& config, Groundwork& work, Findings& findings, Reporter& reporter) {
  const fs::path home = config.run_folder().shards();
  const bool spares_the_old = work.run.manifest || work.run.checkpoint;
  const fs::path folder = spares_the_old ? waiting_room(config) : home;
  hash_corpora(work.corpora, preparation_threads(config));
  create_folder(folder);
  remove_leftovers(folder);
  if (!spares_the_old) {
    discard(manifest_path(home));  // a damaged one
    if (work.survey)
      keep_tokenizers(config, work);  // now, so that an interruption does not lose the training
  }

  NewShards made;
  try {
    made = write_shards(config, work, folder, findings, reporter);
  } catch (const Error& error) {
    // After a full disk the finished shards are still good. After a fault in the text they are of no use.
    if (error.cause() == Cause::input) clear_away_unfinished(config, spares_the_old ? max_shards : 0);
    throw;
  }

  if (spares_the_old) {
    discard(manifest_path(home));
    for (std::size_t number = 0; number < made.manifest.shards.size(); ++number) {
      move_file(shard_path(folder, number), shard_path(home, number));
    }
    move_file(dropped_path(folder), dropped_path(home));
  }
  keep_tokenizers(config, work);
  made.scored.write(home, made.manifest);
  write_manifest(home, made.manifest);
  clear_away_unfinished(config, made.manifest.shards.size());
  return std::move(made.manifest);
}

Manifest refresh_shards(const Config& config, Groundwork& work, Findings& findings) {
  const fs::path home = config.run_folder().shards();
  const Manifest& before = *work.run.manifest;
  Manifest manifest = before;
  if (!config.data.test_pairs && !work.corpora.test) {
    manifest.test_text.reset();
    manifest.stats.test_pairs = 0;
    manifest.stats.test_dropped.clear();
  }
  if (work.survey) work.survey->scored.measure(work.tokenizers.pair(), manifest.stats);
  check_stats(config, work.corpora, manifest.stats, findings);
  guard_data(config, work, manifest.data_identity, findings);
  findings.throw_if_errors();

  hash_corpora(work.corpora, preparation_threads(config));
  require_unchanged(work.corpora);
  record_origins(config, work, manifest);
  keep_tokenizers(config, work);
  if (work.survey) work.survey->scored.write(home, manifest);
  if (work.survey || manifest.train != before.train || manifest.valid != before.valid ||
      manifest.test != before.test)
    write_manifest(home, manifest);
  clear_away_unfinished(config, manifest.shards.size());
  return manifest;
}

}  // namespace verto
