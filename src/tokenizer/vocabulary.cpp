#include "tokenizer/vocabulary.h"

#include <fmt/format.h>
#include <sentencepiece_model.pb.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <charconv>

#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto::tokenizer {
namespace {

Error unusable_id_table(const std::string& origin, std::string fact) {
  return Error(Diagnostic::error("invalid-id-table", "the table of ids does not suit its tokenizer")
                   .at(origin, std::move(fact))
                   .fixed_by("list each piece once in the table, the unknown piece included"));
}

// A byte piece is spelt "<0x0A>".
unsigned byte_of(std::string_view piece) {
  unsigned byte = 0;
  std::from_chars(piece.data() + 3, piece.data() + piece.size(), byte, 16);
  return byte;
}

bool spells_line_break(const Vocabulary::Entry& entry) {
  if (entry.kind == PieceKind::byte) return byte_of(entry.piece) == '\n' || byte_of(entry.piece) == '\r';
  return entry.piece.find_first_of("\n\r") != std::string_view::npos;
}

// True for each byte that occurs in the UTF-8 of some white space or control character.
bool can_spell_blank(unsigned byte) {
  constexpr std::string_view scattered = "\xa8\xa9\xaf\xc2\xe1\xe2\xe3";
  return byte <= ' ' || (byte >= 0x7f && byte <= 0xa0) ||
         scattered.find(static_cast<char>(byte)) != std::string_view::npos;
}

bool is_invisible(std::string_view piece) {
  for (std::size_t position = 0; position < piece.size();) {
    const std::int32_t character = next_code_point(piece, position);
    if (character != U'▁' && !u_isUWhiteSpace(character) && u_charType(character) != U_CONTROL_CHAR &&
        !u_hasBinaryProperty(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT)) {
      return false;
    }
  }
  return true;
}

}  // namespace

Vocabulary::Vocabulary(const sentencepiece::ModelProto& model, int start, int end,
                       const std::vector<std::string>& id_table, const std::string& origin)
    : hides_unknown(!id_table.empty() || model.trainer_spec().unk_surface().empty()) {
  if (id_table.empty()) {
    for (const auto& piece : model.pieces()) add(piece.piece(), static_cast<PieceKind>(piece.type()));
  } else {
    add_table(model, id_table, origin);
  }
  const auto unknown = std::ranges::find(entries, PieceKind::unknown, &Entry::kind);
  if (unknown == entries.end()) throw unusable_id_table(origin, "its unknown piece is not in the table");
  unknown_id = static_cast<TokenId>(unknown - entries.begin());

  const std::string_view end_piece = end < 0 ? "</s>" : std::string_view(model.pieces(end).piece());
  if (!control_id(end_piece)) add(end_piece, PieceKind::control);
  end_id = control_id(end_piece).value_or(static_cast<TokenId>(entries.size() - 1));
  start_id = control_id(start < 0 ? "<s>" : std::string_view(model.pieces(start).piece())).value_or(end_id);

  for (const auto& piece : model.pieces()) {
    const TokenId id = id_of(piece.piece()).value_or(unknown_id);
    from_sentencepiece.push_back(entries[id].kind == PieceKind::control ? unknown_id : id);
  }
}

void Vocabulary::add(std::string_view piece, PieceKind kind) {
  ids_.emplace(piece, static_cast<TokenId>(entries.size()));
  entries.push_back({piece, kind});
}

void Vocabulary::add_table(const sentencepiece::ModelProto& model, const std::vector<std::string>& id_table,
                           const std::string& origin) {
  std::unordered_map<std::string_view, PieceKind> kinds;
  for (const std::string_view marker : {"<s>", "</s>", "<pad>"}) kinds.emplace(marker, PieceKind::control);
  for (const auto& piece : model.pieces()) kinds.emplace(piece.piece(), static_cast<PieceKind>(piece.type()));
  for (const std::string& piece : id_table) {
    if (id_of(piece)) throw unusable_id_table(origin, fmt::format("the table lists {} twice", quote(piece)));
    const auto known = kinds.find(piece);
    const PieceKind kind = known == kinds.end() ? PieceKind::normal : known->second;
    add(piece, is_tag_piece(piece) ? PieceKind::control : kind);
  }
}

std::optional<TokenId> Vocabulary::id_of(std::string_view piece) const {
  const auto found = ids_.find(piece);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<TokenId> Vocabulary::control_id(std::string_view piece) const {
  const auto id = id_of(piece);
  return id && entries[*id].kind == PieceKind::control ? id : std::nullopt;
}

TokenIds Vocabulary::forbidden_ids(bool has_byte_fallback) const {
  TokenIds ids;
  for (TokenId id = 0; id < std::ssize(entries); ++id) {
    const bool is_marker = entries[id].kind == PieceKind::control && id != end_id;
    if (is_marker || (id == unknown_id && has_byte_fallback) || spells_line_break(entries[id]))
      ids.push_back(id);
  }
  return ids;
}

TokenIds Vocabulary::blank_ids() const {
  TokenIds ids;
  for (TokenId id = 0; id < std::ssize(entries); ++id) {
    const auto& [piece, kind] = entries[id];
    const bool is_blank = kind == PieceKind::byte ? can_spell_blank(byte_of(piece)) : is_invisible(piece);
    if (is_blank || kind == PieceKind::control || (id == unknown_id && hides_unknown)) ids.push_back(id);
  }
  return ids;
}

}  // namespace verto::tokenizer
