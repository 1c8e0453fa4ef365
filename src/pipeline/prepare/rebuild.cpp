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

namespace verto::pipeline {
namespace {

namespace fs = std::filesystem;

// New shards are made here while old ones may still be wanted.
fs::path waiting_room(const Config& config) {
  return config.run_folder().shards() / "unfinished";
}

void keep_tokenizers(const Config& config, const DataPlan& plan) {
  const bool is_trained = !plan.tokenizers.sides[0].is_given || !plan.tokenizers.sides[1].is_given;
  store_tokenizers(config, plan.tokenizers.pair(), plan.tokenizers.settings,
                   is_trained ? *plan.corpora.training_identity() : "");
}

std::string recipe_of(const Config& config, const DataPlan& plan, const data::Exclusions& exclusions) {
  Hasher hasher;
  const auto add_settings = [&](const std::map<std::string, std::string>& settings) {
    for (const auto& [key, value] : settings) hasher.add_field(key).add_field(value);
  };
  add_settings(shard_settings(config));
  for (const TokenizerChoice& side : plan.tokenizers.sides) hasher.add_field(side.identity);
  for (const Corpus& corpus : plan.corpora.train) {
    add_settings(corpus.record.reading);
    for (const data::FileStamp& file : corpus.record.files) hasher.add_field(file.hash);
    hasher.add_number(corpus.source_pieces ? 1 : 0).add_number(corpus.target_pieces ? 1 : 0);
  }
  for (const data::HoldOut& range : {exclusions.valid, exclusions.test})
    hasher.add_field(fmt::format("{} {}", range.first, range.last));
  return hasher.add_field(fmt::format("{} {}", fmt::join(exclusions.overlap, " "), version())).digest();
}

void record_origins(const Config& config, const DataPlan& plan, data::Manifest& manifest) {
  manifest.settings = shard_settings(config);
  manifest.settings.insert(plan.tokenizers.settings.begin(), plan.tokenizers.settings.end());
  manifest.train.clear();
  for (const Corpus& corpus : plan.corpora.train) manifest.train.push_back(corpus.record);
  manifest.valid.clear();
  for (const Corpus& corpus : plan.corpora.valid) manifest.valid.push_back(corpus.record);
  manifest.test = plan.corpora.test ? std::optional(plan.corpora.test->record) : std::nullopt;
  if (plan.survey) manifest.diagnostics = plan.survey->diagnostics;
}

struct NewShards {
  data::Manifest manifest;  // all but the records of `scored`
  ScoredPairs scored;
};

NewShards write_shards(const Config& config, DataPlan& plan, const fs::path& folder, Findings& findings,
                       Reporter& reporter) {
  const tokenizer::TokenizerPair tokenizers = plan.tokenizers.pair();
  std::optional<TextSurveyor> surveyor;
  if (!plan.survey) surveyor.emplace(config, plan.corpora, SurveyNeeds{});
  const data::Exclusions exclusions =
      surveyor ? choose_exclusions(config, plan.corpora, surveyor->reserved_sources(), reporter)
               : plan.survey->exclusions;
  ShardOutput output(config, tokenizers, folder, recipe_of(config, plan, exclusions));
  if (const std::int64_t reused = std::ssize(output.finished_shards().shards()); reused > 0) {
    reporter.say(
        fmt::format("keeping {} from an interrupted preparation", format_count(reused, "finished shard")));
  }
  EncodedData data = encode_corpora(config, plan.corpora, tokenizers, exclusions,
                                    {surveyor ? &*surveyor : nullptr, &output}, reporter);
  if (surveyor) {
    plan.survey = surveyor->finish();
    findings.add(plan.survey->diagnostics);
  }
  NewShards made{.scored = std::move(plan.survey->scored)};
  made.scored.complete_with(std::move(data.held_out));
  made.scored.measure(tokenizers, data.stats);
  check_stats(config, plan.corpora, data.stats, findings);
  guard_data(config, plan, data.identity, findings);
  if (!findings.has_errors()) require_unchanged(plan.corpora);
  findings.throw_if_errors();

  made.manifest = {.data_identity = data.identity,
                   .source_tokenizer = stamp_of(tokenizers.source),
                   .target_tokenizer = stamp_of(tokenizers.target),
                   .stats = data.stats,
                   .shards = output.finish(),
                   .preparation = plan.corpora.preparation,
                   .overlap = plan.survey->exclusions.overlap};
  record_origins(config, plan, made.manifest);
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

data::Manifest rebuild_shards(const Config& config, DataPlan& plan, Findings& findings, Reporter& reporter) {
  const fs::path home = config.run_folder().shards();
  const bool spares_the_old = plan.run.manifest || plan.run.checkpoint;
  const fs::path folder = spares_the_old ? waiting_room(config) : home;
  hash_corpora(plan.corpora, preparation_threads(config));
  create_folder(folder);
  remove_leftovers(folder);
  if (!spares_the_old) {
    discard(data::manifest_path(home));  // a damaged one
    if (plan.survey)
      keep_tokenizers(config, plan);  // now, so that an interruption does not lose the training
  }

  NewShards made;
  try {
    made = write_shards(config, plan, folder, findings, reporter);
  } catch (const Error& error) {
    // After a full disk the finished shards are still good. After a fault in the text they are of no use.
    if (error.cause() == Cause::input) clear_away_unfinished(config, spares_the_old ? data::max_shards : 0);
    throw;
  }

  if (spares_the_old) {
    discard(data::manifest_path(home));
    for (std::size_t number = 0; number < made.manifest.shards.size(); ++number) {
      move_file(data::shard_path(folder, number), data::shard_path(home, number));
    }
    move_file(data::dropped_path(folder), data::dropped_path(home));
  }
  keep_tokenizers(config, plan);
  made.scored.write(home, made.manifest);
  data::write_manifest(home, made.manifest);
  clear_away_unfinished(config, made.manifest.shards.size());
  return std::move(made.manifest);
}

data::Manifest refresh_shards(const Config& config, DataPlan& plan, Findings& findings) {
  const fs::path home = config.run_folder().shards();
  const data::Manifest& before = *plan.run.manifest;
  data::Manifest manifest = before;
  if (!config.data.test_pairs && !plan.corpora.test) {
    manifest.test_text.reset();
    manifest.stats.test_pairs = 0;
    manifest.stats.test_dropped.clear();
  }
  if (plan.survey) plan.survey->scored.measure(plan.tokenizers.pair(), manifest.stats);
  check_stats(config, plan.corpora, manifest.stats, findings);
  guard_data(config, plan, manifest.data_identity, findings);
  findings.throw_if_errors();

  hash_corpora(plan.corpora, preparation_threads(config));
  require_unchanged(plan.corpora);
  record_origins(config, plan, manifest);
  keep_tokenizers(config, plan);
  if (plan.survey) plan.survey->scored.write(home, manifest);
  if (plan.survey || manifest.train != before.train || manifest.valid != before.valid ||
      manifest.test != before.test)
    data::write_manifest(home, manifest);
  clear_away_unfinished(config, manifest.shards.size());
  return manifest;
}

}  // namespace verto::pipeline
