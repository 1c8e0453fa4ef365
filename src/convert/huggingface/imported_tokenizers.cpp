#include "convert/huggingface/imported_tokenizers.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <numeric>
#include <ranges>

#include "common/files.h"
#include "common/text.h"
#include "model/json_fields.h"
#include "model/limits.h"
#include "tokenizer/model_proto.h"

namespace verto::convert::huggingface {

// Not as a Json, which keeps the order of keys, and so takes quadratic time over a vocabulary.
RowsByPiece read_rows_by_piece(const std::filesystem::path& file) {
  const auto listed =
      nlohmann::json::parse(read_file(file, max_document_bytes), nullptr, /*allow_exceptions=*/false);
  if (!listed.is_object()) throw Error(damaged_file(file, "is not a JSON object in UTF-8", download_remedy));
  RowsByPiece rows;
  for (const auto& [piece, row] : listed.items()) {
    if (!row.is_number_unsigned() || row.get<std::uint64_t>() >= model::max_vocab)
      throw Error(damaged_file(file, fmt::format("gives {} something that is not an id", quote(piece)),
                               download_remedy));
    rows.emplace_hint(rows.end(), piece, row.get<TokenId>());
  }
  return rows;
}

RowsByPiece read_added_pieces(const Repository& repository, model::JsonFields tokenizer_config) {
  RowsByPiece added;
  if (repository.lists("added_tokens.json"))
    added = read_rows_by_piece(repository.require("added_tokens.json"));
  if (!tokenizer_config.has("added_tokens_decoder")) return added;
  model::JsonFields listed = tokenizer_config.section("added_tokens_decoder");
  for (const std::string& key : listed.keys()) {
    TokenId row = -1;
    std::from_chars(key.data(), key.data() + key.size(), row);
    if (row >= 0) added.emplace(listed.section(key).text("content"), row);
  }
  return added;
}

namespace {

// The files and figures of one language.
struct SideSources {
  std::string model_file;
  std::string vocabulary_file;
  std::string size_key;
  std::int64_t embedding_rows = 0;
  std::string own_identity;
};

// The tokenizer without an id table, if it is the one that Verto exported and has just these pieces.
std::optional<ImportedSide> own_side(const tokenizer::Tokenizer& bare, const RowsByPiece& rows,
                                     const Tags& tags) {
  if (std::ssize(rows) != bare.size()) return std::nullopt;
  ImportedSide side{bare};
  for (const std::string& name : piece_names(bare, tags)) {
    if (!rows.contains(name)) return std::nullopt;
    side.rows.push_back(rows.at(name));
  }
  return side;
}

// Transformers cuts an added piece out of the text before SentencePiece sees it. Markers and tags are never
// text.
std::string model_with(const tokenizer::Tokenizer& bare, const RowsByPiece& added) {
  std::string model = bare.model_bytes();
  for (const std::string& piece : std::views::keys(added)) {
    const bool is_marker = piece == "<s>" || piece == "</s>" || piece == "<pad>" || tag_spelt_by(piece);
    if (!piece.empty() && !is_marker && !bare.id_of(piece)) model = tokenizer::with_added_piece(model, piece);
  }
  return model;
}

ImportedSide side_with_id_table(std::string model, const RowsByPiece& rows, std::int64_t size,
                                const std::string& origin) {
  std::vector<std::optional<std::string>> named(size);
  for (const auto& [piece, row] : rows) {
    if (named[row]) {
      throw Error(damaged_file(
          origin, fmt::format("gives the id {} to both {} and {}", row, quote(*named[row]), quote(piece)),
          download_remedy));
    }
    named[row] = piece;
  }
  std::vector<std::string> table;
  TokenIds unnamed;
  for (TokenId row = 0; row < size; ++row) {
    if (!named[row]) unnamed.push_back(row);
    table.push_back(named[row].value_or(fmt::format("<unnamed {}>", row)));
  }
  ImportedSide side{tokenizer::Tokenizer::from_bytes(std::move(model), origin, std::move(table)),
                    TokenIds(size), unnamed};
  std::iota(side.rows.begin(), side.rows.end(), 0);
  if (side.tokenizer.size() != size) {
    throw Error(
        Diagnostic::error("invalid-id-table", "the table of ids does not suit its tokenizer")
            .at(origin, "lacks the end marker " + quote(side.tokenizer.piece(side.tokenizer.end_id())))
            .fixed_by(std::string(download_remedy)));
  }
  return side;
}

ImportedSide import_side(const Repository& repository, const SideSources& sources, RowsByPiece added,
                         const Tags& own_tags) {
  const tokenizer::Tokenizer bare = tokenizer::Tokenizer::load(repository.require(sources.model_file));
  const std::string vocabulary = repository.require(sources.vocabulary_file).string();
  RowsByPiece rows = read_rows_by_piece(vocabulary);
  std::erase_if(added, [&](const auto& entry) { return entry.second >= sources.embedding_rows; });
  rows.insert(added.begin(), added.end());
  std::int64_t size = 0;
  for (const auto& entry : rows) size = std::max<std::int64_t>(size, entry.second + 1);
  if (size > sources.embedding_rows || size == 0) {
    throw Error(Diagnostic::error("vocab-mismatch", "the model's files disagree on the size of a vocabulary")
                    .at(vocabulary, "has " + format_count(size, "id"))
                    .at((repository.folder() / "config.json ").string() + sources.size_key,
                        fmt::format("is {}", sources.embedding_rows))
                    .fixed_by("take all the files of the folder from one model"));
  }
  std::optional<ImportedSide> own;
  if (bare.identity() == sources.own_identity) own = own_side(bare, rows, own_tags);
  ImportedSide side = own ? *own : side_with_id_table(model_with(bare, added), rows, size, vocabulary);
  for (const auto& [piece, row] : rows) {
    if (const auto tag = tag_spelt_by(piece)) side.tags[*tag] = side.id_of_row(row).value();
  }
  return side;
}

}  // namespace

std::optional<TokenId> ImportedSide::id_of_row(TokenId row) const {
  if (row < std::ssize(rows) && rows[row] == row) return row;
  const auto found = std::ranges::find(rows, row);
  return found == rows.end() ? std::nullopt : std::optional(static_cast<TokenId>(found - rows.begin()));
}

ImportedTokenizers import_marian_tokenizers(const Repository& repository, const StatedModel& stated) {
  const Json settings = repository.settings("tokenizer_config.json");
  std::vector<Evidence> problems;
  model::JsonFields fields(&settings, "tokenizer_config.json ", problems);
  const bool is_separate =
      fields.has("separate_vocabs") ? fields.flag("separate_vocabs") : repository.lists("target_vocab.json");
  const std::string source_language = fields.has("source_lang") ? fields.text("source_lang") : "";
  const std::string target_language = fields.has("target_lang") ? fields.text("target_lang") : "";
  const RowsByPiece added = read_added_pieces(repository, fields);
  if (!problems.empty()) throw Error(invalid_settings(repository, problems));

  const model::ModelInfo& info = stated.info;
  const bool was_joint = stated.source_identity == stated.target_identity;
  std::optional<ImportedSide> source;
  std::optional<ImportedSide> target;
  Findings faults;
  faults.attempt([&] {
    source = import_side(
        repository,
        {"source.spm", "vocab.json", "vocab_size", info.architecture.source_vocab, stated.source_identity},
        added, info.tags);
  });
  faults.attempt([&] {
    target = import_side(repository,
                         {"target.spm", is_separate ? "target_vocab.json" : "vocab.json",
                          stated.shares_embeddings ? "vocab_size" : "decoder_vocab_size",
                          info.architecture.target_vocab, stated.target_identity},
                         is_separate ? RowsByPiece() : added, was_joint ? info.tags : Tags());
  });
  faults.throw_if_errors();

  return {source.value(), target.value(), source_language, target_language};
}

}  // namespace verto::convert::huggingface
