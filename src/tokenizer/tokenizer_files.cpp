#include "tokenizer/tokenizer_files.h"

#include <nlohmann/json.hpp>

#include "common/document.h"
#include "common/files.h"
#include "common/safe_write.h"

namespace verto::tokenizer {
namespace {

constexpr std::string_view id_tables_name = "id_tables.json";
constexpr DocumentFormat id_tables_format{
    .name = "verto-id-tables", .version = 1, .remedy = "run verto prepare with this run's config"};

bool has_joint_tokenizer(const std::filesystem::path& folder) {
  return is_file(folder / tokenizer_file_names(true).source);
}

}  // namespace

TokenizerFileNames tokenizer_file_names(bool joint) {
  if (joint) return {"joint.model", "joint.model"};
  return {"source.model", "target.model"};
}

void write_tokenizers(const std::filesystem::path& folder, const TokenizerPair& tokenizers) {
  const TokenizerFileNames names = tokenizer_file_names(tokenizers.is_joint());
  write_file(folder / names.source, tokenizers.source.model_bytes());
  if (!tokenizers.is_joint()) write_file(folder / names.target, tokenizers.target.model_bytes());
}

void write_id_tables(const std::filesystem::path& folder, const TokenizerPair& tokenizers) {
  if (tokenizers.source.id_table().empty() && tokenizers.target.id_table().empty()) {
    if (is_file(folder / id_tables_name)) discard(folder / id_tables_name);
    return;
  }
  write_document(folder / id_tables_name, id_tables_format,
                 {{"source", tokenizers.source.id_table()}, {"target", tokenizers.target.id_table()}});
}

bool has_tokenizers(const std::filesystem::path& folder) {
  const TokenizerFileNames separate = tokenizer_file_names(false);
  return has_joint_tokenizer(folder) ||
         (is_file(folder / separate.source) && is_file(folder / separate.target));
}

TokenizerPair read_tokenizers(const std::filesystem::path& folder) {
  const bool joint = has_joint_tokenizer(folder);
  const TokenizerFileNames names = tokenizer_file_names(joint);
  std::vector<std::string> source_table;
  std::vector<std::string> target_table;
  if (is_file(folder / id_tables_name)) {
    read_document(folder / id_tables_name, id_tables_format, [&](const Json& stored) {
      stored.at("source").get_to(source_table);
      stored.at("target").get_to(target_table);
    });
  }
  const Tokenizer source = Tokenizer::load(folder / names.source, source_table);
  return {source, joint ? source : Tokenizer::load(folder / names.target, target_table)};
}

}  // namespace verto::tokenizer
