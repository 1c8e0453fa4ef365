#include "pipeline/prepare/tokenizer_store.h"

#include <nlohmann/json.hpp>

#include "common/document.h"
#include "common/hash.h"
#include "common/safe_write.h"
#include "tokenizer/tokenizer_files.h"

namespace verto::pipeline {
namespace {

constexpr DocumentFormat origin_format{
    .name = "verto-tokenizer-origin", .version = 1, .remedy = "run verto prepare with this run's config"};

std::filesystem::path origin_path(const RunFolder& run) {
  return run.tokenizer() / "origin.json";
}

std::optional<TokenizerOrigin> read_origin(const RunFolder& run) {
  std::optional<TokenizerOrigin> origin;
  Findings().attempt([&] {
    read_document(origin_path(run), origin_format, [&](const Json& stored) {
      origin = TokenizerOrigin{stored.at("settings"), stored.at("text_identity"), stored.at("source_hash"),
                               stored.at("target_hash"), stored.at("joint")};
    });
  });
  return origin;
}

void write_origin(const RunFolder& run, const TokenizerOrigin& origin) {
  write_document(origin_path(run), origin_format,
                 {{"settings", origin.settings},
                  {"text_identity", origin.text_identity},
                  {"source_hash", origin.source_hash},
                  {"target_hash", origin.target_hash},
                  {"joint", origin.is_joint}});
}

bool file_has_hash(const std::filesystem::path& path, const std::string& hash) {
  return is_file(path) && hash_file(path) == hash;
}

// Of the other arrangement, which readers of the folder might take for the current one.
void discard_former_models(const Config& config, const TokenizerOrigin& former) {
  const tokenizer::TokenizerFileNames names = tokenizer::tokenizer_file_names(former.is_joint);
  for (const std::string& name : {names.source, names.target}) {
    const std::filesystem::path path = config.run_folder().tokenizer() / name;
    if (!is_same_file(path, config.tokenizer.source_model) &&
        !is_same_file(path, config.tokenizer.target_model)) {
      discard(path);
    }
  }
}

// Only a file in a folder that the run made, and that the config does not read, may be replaced.
void spare_users_model(const Config& config, const std::filesystem::path& path, const std::string& new_hash,
                       bool folder_is_the_runs) {
  const bool is_input =
      is_same_file(path, config.tokenizer.source_model) || is_same_file(path, config.tokenizer.target_model);
  if (!is_file(path) || file_has_hash(path, new_hash) || (folder_is_the_runs && !is_input)) return;
  throw Error(
      Diagnostic::error("would-overwrite", "preparing would replace " + path.string())
          .at(path.string(), "is your own file, and has the name under which the run keeps a tokenizer")
          .fixed_by("move that file, or set run_dir to a folder of its own", {fresh_run_setting(config)}));
}

}  // namespace

bool TokenizerOrigin::describes(const tokenizer::TokenizerPair& tokenizers) const {
  return hash_bytes(tokenizers.source.model_bytes()) == source_hash &&
         hash_bytes(tokenizers.target.model_bytes()) == target_hash;
}

StoredTokenizers read_stored_tokenizers(const RunFolder& run) {
  StoredTokenizers stored{.origin = read_origin(run)};
  if (!stored.origin) return stored;
  const tokenizer::TokenizerFileNames names = tokenizer::tokenizer_file_names(stored.origin->is_joint);
  Findings().attempt([&] {
    const tokenizer::Tokenizer source = tokenizer::Tokenizer::load(run.tokenizer() / names.source);
    const tokenizer::TokenizerPair pair{
        source,
        stored.origin->is_joint ? source : tokenizer::Tokenizer::load(run.tokenizer() / names.target)};
    if (stored.origin->describes(pair)) stored.tokenizers = pair;
  });
  return stored;
}

void store_tokenizers(const Config& config, const tokenizer::TokenizerPair& tokenizers,
                      std::map<std::string, std::string> settings, std::string text_identity) {
  const RunFolder run = config.run_folder();
  const TokenizerOrigin origin{std::move(settings), std::move(text_identity),
                               hash_bytes(tokenizers.source.model_bytes()),
                               hash_bytes(tokenizers.target.model_bytes()), tokenizers.is_joint()};
  const std::optional<TokenizerOrigin> former = read_origin(run);
  const tokenizer::TokenizerFileNames names = tokenizer::tokenizer_file_names(origin.is_joint);
  // A checkpoint holds the run's tokenizers too, so with one there the folder is the run's in any case.
  const bool is_the_runs = is_file(origin_path(run)) || is_folder(run.checkpoints());
  spare_users_model(config, run.tokenizer() / names.source, origin.source_hash, is_the_runs);
  spare_users_model(config, run.tokenizer() / names.target, origin.target_hash, is_the_runs);
  create_folder(run.tokenizer());
  if (former && former->is_joint != origin.is_joint) discard_former_models(config, *former);
  if (!file_has_hash(run.tokenizer() / names.source, origin.source_hash) ||
      !file_has_hash(run.tokenizer() / names.target, origin.target_hash)) {
    tokenizer::write_tokenizers(run.tokenizer(), tokenizers);
  }
  tokenizer::write_id_tables(run.tokenizer(), tokenizers);
  if (former != origin) write_origin(run, origin);
}

}  // namespace verto::pipeline
