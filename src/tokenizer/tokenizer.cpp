#include "tokenizer/tokenizer.h"

#include <fmt/format.h>
#include <sentencepiece_model.pb.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>

#include "common/files.h"
#include "common/hash.h"
#include "common/text.h"
#include "tokenizer/byte_level.h"
#include "tokenizer/library.h"
#include "tokenizer/vocabulary.h"
#include "tokenizer/wrong_file.h"

namespace verto::tokenizer {
namespace {

using sentencepiece::ModelProto;

const ModelProto& load_into(sentencepiece::SentencePieceProcessor& processor, std::string_view bytes,
                            const std::string& origin) {
  silence_sentencepiece();
  // A file that is cut between two pieces still loads, but has lost its normalizer.
  if (!processor.LoadFromSerializedProto(bytes).ok() || !processor.model_proto().has_normalizer_spec())
    throw Error(not_a_tokenizer(bytes, origin));
  return processor.model_proto();
}

std::string_view algorithm_of(const ModelProto& model) {
  return std::array{"unigram", "bpe", "word", "char"}.at(model.trainer_spec().model_type() - 1);
}

// Stored runs depend on this exact recipe.
std::string identity_of(const ModelProto& model, const std::vector<std::string>& id_table) {
  Hasher hasher;
  hasher.add_field(algorithm_of(model))
      .add_number(model.trainer_spec().treat_whitespace_as_suffix())
      .add_number(model.pieces_size());
  for (const auto& piece : model.pieces()) {
    hasher.add_field(piece.piece())
        .add_number(std::bit_cast<std::uint32_t>(piece.score()))
        .add_number(piece.type());
  }
  const sentencepiece::NormalizerSpec& normalizer = model.normalizer_spec();
  hasher.add_field(normalizer.precompiled_charsmap()).add_number(normalizer.add_dummy_prefix());
  hasher.add_number(normalizer.remove_extra_whitespaces()).add_number(normalizer.escape_whitespaces());
  hasher.add_field(model.denormalizer_spec().precompiled_charsmap());
  for (const std::string& piece : id_table) hasher.add_field(piece);
  return hasher.digest();
}

// The commonest pieces come first, and tell enough.
Normalization spelling_of(const ModelProto& model) {
  constexpr std::size_t pieces_examined = 8000;
  std::int64_t lead = 0;  // of decomposed pieces over composed ones
  for (const auto& piece : model.pieces() | std::views::take(pieces_examined)) {
    if (!is_normalized(piece.piece(), Normalization::nfc)) ++lead;
    if (!is_normalized(piece.piece(), Normalization::nfd)) --lead;
  }
  return lead > 0 ? Normalization::nfd : Normalization::nfc;
}

// SentencePiece copies out a piece that only the id table knows with its marks still in it.
void turn_marks_into_spaces(std::string& text) {
  for (std::size_t at = 0; (at = text.find(space_mark, at)) != std::string::npos;) {
    text.replace(at, space_mark.size(), at == 0 ? "" : " ");
  }
}

}  // namespace

// Members refer to those before them, so a State never moves.
struct Tokenizer::State {
  State(std::string model_bytes, const std::string& where, std::vector<std::string> table,
        std::vector<std::string> reserved_pieces = {})
      : origin(where),
        bytes(std::move(model_bytes)),
        id_table(std::move(table)),
        reserved(std::move(reserved_pieces)),
        model(load_into(processor, bytes, origin)),
        vocabulary(model, processor.bos_id(), processor.eos_id(), id_table, origin),
        identity(identity_of(model, id_table)) {
    for (const std::string& piece : reserved) vocabulary.add(piece, PieceKind::control);
    for (const auto& piece : model.pieces()) {
      const bool is_added = piece.type() == ModelProto::SentencePiece::USER_DEFINED && piece.score() != 0;
      if (const auto id = is_added ? vocabulary.id_of(piece.piece()) : std::nullopt) added.push_back(*id);
    }
  }

  [[nodiscard]] bool is_byte_level() const { return model.normalizer_spec().name() == byte_level_name; }

  [[nodiscard]] TokenIds split(std::string_view text) const {
    if (!is_byte_level()) return split_whole(text);
    TokenIds ids;
    for (const std::string& word : byte_level_words(text))
      std::ranges::copy(split_whole(word), std::back_inserter(ids));
    return ids;
  }

  [[nodiscard]] TokenIds split_whole(std::string_view text) const {
    TokenIds ids;
    if (!processor.Encode(text, &ids).ok()) {
      throw Error(
          Diagnostic::error("cannot-encode", fmt::format("the tokenizer cannot split {}", quote(text)))
              .at(origin, "may reserve a character of this text as a control symbol")
              .fixed_by("remove that character from the text, or use another tokenizer"));
    }
    for (TokenId& id : ids) id = vocabulary.from_sentencepiece[id];
    if (!id_table.empty()) look_up_unknown_text(text, ids);
    return ids;
  }

  // Without byte fallback, SentencePiece writes characters that it does not know as they are.
  [[nodiscard]] bool is_unknown_text(std::string_view word) const {
    for (const std::string_view character : characters_of(word)) {
      if (vocabulary.id_of(character)) return false;
    }
    return !model.trainer_spec().byte_fallback();
  }

  // Text that SentencePiece does not know may still be in the id table, as a piece of the other language.
  void look_up_unknown_text(std::string_view text, TokenIds& ids) const {
    if (std::ranges::count(ids, vocabulary.unknown_id) == 0) return;
    const std::vector<std::string> pieces = processor.EncodeAsPieces(text);
    for (std::size_t index = 0; index < std::min(ids.size(), pieces.size()); ++index) {
      const auto id = vocabulary.id_of(pieces[index]);
      if (id && vocabulary.entries[*id].kind == PieceKind::normal) ids[index] = *id;
    }
  }

  [[nodiscard]] std::string join(const std::vector<std::string_view>& pieces) const {
    std::string text;
    processor.Decode(pieces, &text).IgnoreError();  // fails only for a model that did not load
    if (!id_table.empty()) turn_marks_into_spaces(text);
    return is_byte_level() ? from_byte_level(text) : text;
  }

  std::string origin;
  std::string bytes;
  std::vector<std::string> id_table;
  std::vector<std::string> reserved;
  sentencepiece::SentencePieceProcessor processor;
  const ModelProto& model;

  Vocabulary vocabulary;
  std::string identity;
  TokenIds added;
};

Tokenizer Tokenizer::load(const std::filesystem::path& path, std::vector<std::string> id_table) {
  return from_bytes(read_file(path, max_tokenizer_bytes), path.string(), std::move(id_table));
}

Tokenizer Tokenizer::from_bytes(std::string model, const std::string& origin,
                                std::vector<std::string> id_table) {
  const auto state = std::make_shared<const State>(std::move(model), origin, std::move(id_table));
  return {state, spelling_of(state->model)};
}

Tokenizer Tokenizer::with_reserved(std::vector<std::string> pieces) const {
  if (pieces == state_->reserved) return *this;
  return {std::make_shared<const State>(state_->bytes, state_->origin, state_->id_table, std::move(pieces)),
          normalization_};
}

const std::vector<std::string>& Tokenizer::reserved() const {
  return state_->reserved;
}

TokenIds Tokenizer::encode(std::string_view sentence, Side side) const {
  std::string storage;
  return encode(normalize(sentence, side, normalization_, storage));
}

TokenIds Tokenizer::encode(std::string_view text) const {
  TokenIds whole = state_->split(text);
  if (state_->added.empty()) return whole;
  // As in Transformers, the text on either side of an added piece is split as a line of its own.
  TokenIds ids;
  for (const TokenId id : whole) {
    const std::size_t at =
        std::ranges::count(state_->added, id) > 0 ? text.find(piece(id)) : std::string_view::npos;
    if (at == std::string_view::npos) continue;
    std::ranges::copy(state_->split(text.substr(0, at)), std::back_inserter(ids));
    ids.push_back(id);
    text.remove_prefix(at + piece(id).size());
  }
  std::ranges::copy(state_->split(text), std::back_inserter(ids));
  return ids;
}

std::string Tokenizer::unknown_text(std::string_view text) const {
  std::string unknown;
  if (std::ranges::count(encode(text), unknown_id()) == 0) return unknown;
  for (const std::string& piece : state_->processor.EncodeAsPieces(text))
    unknown += id_of(piece) ? "" : piece;
  return unknown;
}

std::string Tokenizer::decode(std::span<const TokenId> ids) const {
  std::vector<std::string_view> pieces;
  pieces.reserve(ids.size());
  for (const TokenId id : ids) {
    const Vocabulary::Entry& entry = state_->vocabulary.entries.at(id);
    if (entry.kind == PieceKind::unknown && state_->vocabulary.hides_unknown) continue;
    if (entry.kind != PieceKind::control) pieces.push_back(entry.piece);
  }
  return state_->join(pieces);
}

std::optional<std::string> Tokenizer::text_of_pieces(std::string_view line) const {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0, start = 0;
       (start = line.find_first_not_of(' ', end)) != std::string_view::npos;) {
    end = line.find(' ', start);
    const std::string_view word = line.substr(start, end - start);
    const auto id = id_of(word);
    const bool is_piece = id && state_->vocabulary.entries[*id].kind != PieceKind::control;
    if (!is_piece && !state_->is_unknown_text(word)) return std::nullopt;
    pieces.push_back(word);
  }
  if (pieces.empty()) return std::nullopt;
  // The space that SentencePiece adds to each line tells its output from raw words that are also pieces.
  const ModelProto& model = state_->model;
  const bool is_marked = model.trainer_spec().treat_whitespace_as_suffix()
                             ? pieces.back().ends_with(space_mark)
                             : pieces.front().starts_with(space_mark);
  if (model.normalizer_spec().add_dummy_prefix() && !is_marked) return std::nullopt;
  return state_->join(pieces);
}

std::int64_t Tokenizer::size() const {
  return std::ssize(state_->vocabulary.entries);
}
std::string_view Tokenizer::piece(TokenId id) const {
  return state_->vocabulary.entries.at(id).piece;
}
std::optional<TokenId> Tokenizer::id_of(std::string_view piece) const {
  return state_->vocabulary.id_of(piece);
}
TokenId Tokenizer::start_id() const {
  return state_->vocabulary.start_id;
}
TokenId Tokenizer::end_id() const {
  return state_->vocabulary.end_id;
}
TokenId Tokenizer::unknown_id() const {
  return state_->vocabulary.unknown_id;
}
TokenIds Tokenizer::forbidden_ids() const {
  return state_->vocabulary.forbidden_ids(has_byte_fallback());
}
TokenIds Tokenizer::blank_ids() const {
  return state_->vocabulary.blank_ids();
}
std::string_view Tokenizer::algorithm() const {
  return algorithm_of(state_->model);
}
std::string_view Tokenizer::normalizer() const {
  return state_->model.normalizer_spec().name();
}
bool Tokenizer::has_byte_fallback() const {
  return state_->model.trainer_spec().byte_fallback();
}
const std::string& Tokenizer::identity() const {
  return state_->identity;
}
const ModelProto& Tokenizer::model() const {
  return state_->model;
}
const std::string& Tokenizer::model_bytes() const {
  return state_->bytes;
}
const std::vector<std::string>& Tokenizer::id_table() const {
  return state_->id_table;
}

}  // namespace verto::tokenizer
