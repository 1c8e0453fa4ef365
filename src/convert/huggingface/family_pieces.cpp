#include "convert/huggingface/family_pieces.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "common/text.h"
#include "convert/huggingface/imported_tokenizers.h"
#include "convert/huggingface/language_codes.h"
#include "convert/huggingface/tokenizer_json.h"

namespace verto::convert::huggingface {

namespace {

void append_markers(tokenizer::PieceList& list, const std::vector<std::string>& names) {
  for (const std::string& name : names) list.pieces.push_back({name, 0, tokenizer::PieceKind::control});
}

bool has_piece(const tokenizer::PieceList& list, std::string_view text) {
  return std::ranges::count(list.pieces, text, &tokenizer::Piece::text) > 0;
}

// Each may be a name, or an object that holds one.
std::vector<std::string> listed_special_pieces(const Repository& repository) {
  std::vector<std::string> names;
  for (const char* file : {"tokenizer_config.json", "special_tokens_map.json"}) {
    for (const char* key : {"additional_special_tokens", "extra_special_tokens"}) {
      for (const Json& listed : repository.settings(file).value(key, Json())) {
        const Json name = listed.is_object() ? listed.value("content", Json()) : listed;
        if (name.is_string() && std::ranges::count(names, name.get<std::string>()) == 0)
          names.push_back(name);
      }
    }
  }
  return names;
}

// M2M-100's SentencePiece model only splits. Its ids are those of vocab.json, and its languages follow them.
void number_by_vocabulary(tokenizer::PieceList& list, const RowsByPiece& rows) {
  std::vector<tokenizer::Piece> known = std::exchange(list.pieces, {});
  for (const auto& [text, row] : rows) place_added_piece(list, text, row, /*is_special=*/true);
  for (tokenizer::Piece& piece : list.pieces) {
    if (!piece.text.starts_with('<')) piece.kind = tokenizer::PieceKind::unused;
  }
  for (tokenizer::Piece& piece : known) {
    const auto row = rows.find(piece.text);
    if (row == rows.end() && piece.kind == tokenizer::PieceKind::control) continue;
    (row == rows.end() ? list.unnumbered.emplace_back() : list.pieces[row->second]) = std::move(piece);
  }
}

// NLLB and mBART put fairseq's four markers in place of SentencePiece's three.
void number_as_fairseq(tokenizer::PieceList& list) {
  std::erase_if(list.pieces, [](const tokenizer::Piece& piece) {
    return piece.kind == tokenizer::PieceKind::control || piece.kind == tokenizer::PieceKind::unknown;
  });
  using enum tokenizer::PieceKind;
  list.pieces.insert(
      list.pieces.begin(),
      {{"<s>", 0, control}, {"<pad>", 0, control}, {"</s>", 0, control}, {"<unk>", 0, unknown}});
}

FamilyPieces read_older_files(const Repository& repository, const StatedModel& stated,
                              model::JsonFields settings) {
  const Family& family = *stated.family;
  const std::filesystem::path file = repository.require(family.marking == Marking::start ? "vocab.json"
                                                        : family.is_t5() ? "spiece.model"
                                                                         : "sentencepiece.bpe.model");
  FamilyPieces found{family.marking == Marking::start
                         ? read_byte_level_files(file, repository.require("merges.txt"))
                         : tokenizer::list_pieces(tokenizer::Tokenizer::load(file)),
                     file.string()};
  tokenizer::PieceList& list = found.list;
  const std::vector<std::string> special = listed_special_pieces(repository);
  const RowsByPiece added = read_added_pieces(repository, settings);
  if (family.type == "m2m_100" && repository.lists("vocab.json")) {
    number_by_vocabulary(list, read_rows_by_piece(repository.require("vocab.json")));
    append_markers(list, m2m_pieces(settings.has("language_codes") ? settings.text("language_codes") : ""));
  } else if (family.marking == Marking::codes) {
    number_as_fairseq(list);
    const bool has_room =
        std::ssize(list.pieces) + std::ssize(mbart50_pieces()) <= stated.info.architecture.source_vocab;
    const std::vector<std::string> codes = family.type == "mbart" && has_room ? mbart50_pieces() : special;
    // Some releases list every code among the added pieces, and others only those that a user added.
    if (!codes.empty() && !added.contains(codes.front())) append_markers(list, codes);
  }
  for (const auto& [text, row] : added) {
    const bool is_special =
        std::ranges::count(special, text) > 0 || text == "<mask>" || text.starts_with("<extra_id_");
    if (row < stated.info.architecture.source_vocab) place_added_piece(list, text, row, is_special);
  }
  return found;
}

// Special pieces past the last row, such as BART's <mask>, are never used. Rows past the last piece are never
// written.
void fit_to_rows(const Repository& repository, const StatedModel& stated, FamilyPieces& found) {
  std::vector<tokenizer::Piece>& pieces = found.list.pieces;
  const auto rows = static_cast<std::size_t>(stated.info.architecture.source_vocab);
  const auto is_needed = [&](const tokenizer::Piece& piece) {
    return piece.kind != tokenizer::PieceKind::control ||
           language_of_piece(piece.text, stated.family->marking);
  };
  if (pieces.size() > rows && std::ranges::any_of(std::span(pieces).subspan(rows), is_needed)) {
    throw Error(Diagnostic::error("vocab-mismatch", "the model's files disagree on the size of a vocabulary")
                    .at(found.origin, "has " + format_count(std::ssize(pieces), "id"))
                    .at((repository.folder() / "config.json vocab_size").string(), fmt::format("is {}", rows))
                    .fixed_by("take all the files of the folder from one model"));
  }
  pieces.resize(rows);
  std::set<std::string> seen;
  for (std::size_t row = rows; row-- > 0;) {
    tokenizer::Piece& piece = pieces[row];
    // Where adding languages has moved a piece, its later id stands.
    if (piece.text.empty() || !seen.insert(piece.text).second)
      piece = {filler_name(row), 0, tokenizer::PieceKind::control};
    if (stated.family->marking == Marking::codes && language_of_piece(piece.text, Marking::codes))
      piece = {piece.text, 0, tokenizer::PieceKind::control};
  }
}

}  // namespace

std::string filler_name(std::size_t row) {
  return fmt::format("<unnamed_{}>", row);
}

FamilyPieces read_family_pieces(const Repository& repository, const StatedModel& stated) {
  const Json settings = repository.settings("tokenizer_config.json");
  std::vector<Evidence> problems;
  model::JsonFields fields(&settings, "tokenizer_config.json ", problems);
  FamilyPieces found;
  if (repository.lists("tokenizer.json")) {
    found.origin = repository.require("tokenizer.json");
    found.list = read_tokenizer_json(found.origin);
  } else {
    found = read_older_files(repository, stated, fields);
  }
  found.ends_with_language = fields.has("legacy_behaviour") && fields.flag("legacy_behaviour");
  if (!problems.empty()) throw Error(invalid_settings(repository, problems));
  fit_to_rows(repository, stated, found);

  const bool is_own = !stated.source_identity.empty();
  if (stated.family->type == "mbart" && !is_own && !has_piece(found.list, mbart50_pieces().back())) {
    throw Error(Diagnostic::error("cannot-import",
                                  "Verto imports mBART-50, and not mBART-25 or another tokenizer's mBART")
                    .at(found.origin, "lacks mBART-50's 52 language codes")
                    .fixed_by("use this model with Transformers, or import one of mBART-50"));
  }
  return found;
}

}  // namespace verto::convert::huggingface
