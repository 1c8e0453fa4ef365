#include "cli/inspection.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include <set>
#include "common/machine.h"
#include "data/shards/shard_set.h"
#include "model/find_model.h"
#include "model/model_json.h"
#include "model/tensor_table.h"
#include "pipeline/plan/report_files.h"
#include "tokenizer/model_proto.h"
#include "tokenizer/tokenizer_files.h"
#include "training/checkpoint.h"

namespace verto::cli {
namespace {

namespace fs = std::filesystem;

Json facts_of(const tokenizer::Tokenizer& tokenizer) {
  return {{"type", tokenizer.algorithm()},
          {"pieces", tokenizer.size()},
          {"normalizer", tokenizer.normalizer()},
          {"byte_fallback", tokenizer.has_byte_fallback()},
          {"identity", tokenizer.identity()}};
}

Json facts_of(const tokenizer::TokenizerPair& pair) {
  if (pair.is_joint()) return {{"joint", facts_of(pair.source)}};
  return {{"source", facts_of(pair.source)}, {"target", facts_of(pair.target)}};
}

Json facts_of(const data::TokenizerStamp& source, const data::TokenizerStamp& target) {
  const auto facts = [](const data::TokenizerStamp& stamp) -> Json {
    return {{"pieces", stamp.size}, {"identity", stamp.identity}};
  };
  if (source == target) return {{"joint", facts(source)}};
  return {{"source", facts(source)}, {"target", facts(target)}};
}

Json facts_of(const model::ModelDescription& model) {
  Json facts = {
      {"verto_version", model::read_model_json(model.folder / model::model_json_name).verto_version},
      {"parameters", model::TensorTable(model.info.architecture).parameters}};
  facts.update(model::model_info_to_json(model.info));
  // The languages that a user can ask for say more than their ids.
  facts.erase("language_marks");
  for (const auto& [key, language] : {std::pair("source_languages", &model::LanguageMark::source_language),
                                      {"target_languages", &model::LanguageMark::target_language}}) {
    std::set<std::string> codes;
    for (const model::LanguageMark& mark : model.info.marks) codes.insert(mark.*language);
    codes.erase("");
    if (!codes.empty()) facts[key] = fmt::to_string(fmt::join(codes, " "));
  }
  if (const auto& trial = model.shortlist_trial)
    facts["shortlist"] = {{"learnt", model.learnt_shortlist != nullptr},
                          {"default", trial->is_default},
                          {"bleu_loss", trial->bleu_loss}};
  facts["tokenizers"] = facts_of(model.tokenizers);
  return facts;
}

Json facts_of(const training::TrainingState& state) {
  Json facts = {{"step", state.step},
                {"epochs_completed", state.position.epoch},
                {"pairs_seen", state.pairs_seen},
                {"target_tokens_seen", state.target_tokens_seen},
                {"seconds", state.seconds}};
  if (const auto& best = state.best) {
    facts["best"] = {{"step", best->step}, {"loss", best->loss}, {"bleu", best->bleu}, {"chrf", best->chrf}};
  }
  return facts;
}

Json facts_of(const data::CorpusRecord& corpus) {
  Json files = Json::array();
  for (const data::FileStamp& file : corpus.files)
    files.push_back({{"path", file.path}, {"bytes", file.bytes}, {"hash", file.hash}});
  return {{"files", files}, {"reading", corpus.reading}};
}

Json facts_of(const data::Manifest& manifest) {
  const data::DataStats& stats = manifest.stats;
  Json train = Json::array();
  for (const data::CorpusRecord& corpus : manifest.train) train.push_back(facts_of(corpus));
  Json valid;  // one corpus or a list, as in a config
  for (const data::CorpusRecord& corpus : manifest.valid) valid.push_back(facts_of(corpus));
  return {{"shards", manifest.shards.size()},
          {"pairs", stats.kept().pairs},
          {"source_tokens", stats.kept().source_tokens},
          {"target_tokens", stats.kept().target_tokens},
          {"dropped", stats.dropped},
          {"held_out", stats.held_out},
          {"valid_pairs", stats.valid_pairs},
          {"data_identity", manifest.data_identity},
          {"tokenizers", facts_of(manifest.source_tokenizer, manifest.target_tokenizer)},
          {"settings", manifest.settings},
          {"train", train},
          {"valid", valid.size() == 1 ? valid.front() : valid}};
}

Json labelled(std::string_view kind, const fs::path& path, const Json& facts) {
  Json all = {{"kind", kind}, {"path", path.string()}};
  all.update(facts);
  return all;
}

Json inspect_shard(const fs::path& path) {
  const data::Shard shard(path);
  shard.verify();
  const data::ShardInfo& info = shard.info();
  return labelled("shard", path,
                  {{"pairs", info.pairs},
                   {"first_pair", info.first_pair},
                   {"bytes", info.bytes},
                   {"checksum", info.checksum},
                   {"tokenizers", facts_of(info.source, info.target)}});
}

Json inspect_shards(const fs::path& folder) {
  const data::Manifest manifest = data::read_manifest(folder);
  data::ShardSet(folder, manifest).verify(available_cores());
  return labelled("shards", folder, facts_of(manifest));
}

Json inspect_checkpoint(const fs::path& folder) {
  const training::CheckpointDescription checkpoint = training::describe_checkpoint(folder);
  training::verify_checkpoint(folder);
  Json facts = facts_of(checkpoint.state);
  facts["model"] = facts_of(checkpoint.model);
  facts["settings"] = checkpoint.state.settings;
  return labelled("checkpoint", folder, facts);
}

// Opens each part, without reading the large files through.
Json inspect_run(const RunFolder& run, Findings& findings) {
  Json facts = {
      {"tokenizers", nullptr}, {"shards", nullptr}, {"checkpoints", Json::array()}, {"model", nullptr}};
  if (tokenizer::has_tokenizers(run.tokenizer())) {
    findings.attempt([&] { facts["tokenizers"] = facts_of(tokenizer::read_tokenizers(run.tokenizer())); });
  }
  if (is_file(data::manifest_path(run.shards()))) {
    findings.attempt([&] {
      const data::Manifest manifest = data::read_manifest(run.shards());
      const data::ShardSet opened(run.shards(), manifest);
      facts["shards"] = facts_of(manifest);
    });
  }
  for (const fs::path& folder : training::list_checkpoints(run)) {
    Findings faults;
    faults.attempt([&] {
      facts["checkpoints"].push_back(
          labelled("checkpoint", folder, facts_of(training::describe_checkpoint(folder).state)));
    });
    if (is_folder(folder)) findings.add(faults.all());  // a running training may just have pruned it
  }
  if (is_folder(run.model()))
    findings.attempt([&] { facts["model"] = facts_of(model::describe_model(run.model())); });
  const bool has_report = is_file(run.report()) && !pipeline::notice_foreign_report_file(run.report());
  facts["report"] = has_report ? Json(run.report().string()) : Json();
  facts["tensorboard"] = is_folder(run.tensorboard()) ? Json(run.tensorboard().string()) : Json();
  return labelled("run", run.root, facts);
}

Error nothing_to_inspect(const fs::path& path, std::string fact) {
  return Error(
      Diagnostic::error("cannot-inspect", fmt::format("{} is nothing that Verto can describe", path.string()))
          .at(path.string(), std::move(fact))
          .fixed_by("give a run folder, a shards folder or one shard, a checkpoint, a model folder or a "
                    "SentencePiece model"));
}

model::ModelDescription verified_model(const fs::path& folder) {
  model::StoredModel model(folder);
  model.read_weights(
      [](model::TensorSlot /*slot*/, std::size_t /*first*/, std::span<const float> /*values*/) {});
  return model.description();
}

Json inspect_folder(const fs::path& folder, Findings& findings) {
  if (training::is_checkpoint(folder)) return inspect_checkpoint(folder);
  if (is_file(folder / model::model_json_name))
    return labelled("model", folder, facts_of(verified_model(folder)));
  if (is_file(data::manifest_path(folder))) return inspect_shards(folder);
  if (model::is_run_folder(folder) || is_folder(RunFolder{folder}.model()))
    return inspect_run({folder}, findings);
  if (tokenizer::has_tokenizers(folder))
    return labelled("tokenizers", folder, {{"tokenizers", facts_of(tokenizer::read_tokenizers(folder))}});
  throw nothing_to_inspect(folder, data::is_shard(data::shard_path(folder, 0))
                                       ? "holds shards but no manifest.json: verto prepare did not finish"
                                       : "holds no run, manifest.json, model.json or tokenizers");
}

}  // namespace

Json inspect_path(const fs::path& path, Findings& findings) {
  if (is_folder(path)) return inspect_folder(path, findings);
  if (data::is_shard(path)) return inspect_shard(path);
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const bool stands_for_folder = path.extension() == ".safetensors" ||
                                 path.filename() == model::model_json_name ||
                                 path.filename() == data::manifest_path({}).filename();
  const bool stands_for_run = model::is_run_folder(folder) && (path.filename() == RunFolder().report() ||
                                                               path.filename() == RunFolder().report_notes());
  if ((stands_for_folder || stands_for_run) && is_file(path)) return inspect_folder(folder, findings);
  const bool is_named_as_tokenizer =
      path.extension() == ".model" || path.extension() == ".spm" || path.extension() == ".vocab";
  if (is_file(path) && !is_named_as_tokenizer &&
      !tokenizer::is_sentencepiece_model(MappedFile(path).bytes())) {
    throw nothing_to_inspect(path, "is neither a shard nor a SentencePiece model");
  }
  return labelled("tokenizer", path, facts_of(tokenizer::Tokenizer::load(path)));
}

}  // namespace verto::cli
