#include "tokenizer/piece_list.h"

#include <sentencepiece_model.pb.h>
#include <sentencepiece_trainer.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <algorithm>
#include <set>
#include <unordered_map>

#include "common/text.h"
#include "tokenizer/byte_level.h"

namespace verto::tokenizer {

namespace {

using PieceIds = std::unordered_map<std::string_view, std::size_t>;

// BPE reaches a piece through the same merges wherever it stands.
void mark_merges(std::string_view piece, const PieceList& list, const PieceIds& ids,
                 std::vector<bool>& used) {
  for (std::vector<std::string_view> parts = characters_of(piece); parts.size() > 1;) {
    std::optional<std::size_t> best;
    std::size_t place = 0;
    for (std::size_t left = 0; left + 1 < parts.size(); ++left) {
      const auto found = ids.find({parts[left].data(), parts[left].size() + parts[left + 1].size()});
      if (found == ids.end() || (best && list.pieces[found->second].score <= list.pieces[*best].score))
        continue;
      best = found->second;
      place = left;
    }
    if (!best) return;
    used[*best] = true;
    parts[place] = {parts[place].data(), list.pieces[*best].text.size()};
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(place) + 1);
  }
}

std::int32_t script_of(std::string_view character) {
  std::size_t position = 0;
  return u_getIntPropertyValue(next_code_point(character, position), UCHAR_SCRIPT);
}

}  // namespace

std::string nfkc_character_map() {
  return sentencepiece::SentencePieceTrainer::GetNormalizerSpec("nmt_nfkc").precompiled_charsmap();
}

PieceList list_pieces(const Tokenizer& tokenizer) {
  const sentencepiece::NormalizerSpec& normalizer = tokenizer.model().normalizer_spec();
  PieceList list{.is_bpe = tokenizer.algorithm() == "bpe",
                 .is_byte_level = normalizer.name() == byte_level_name,
                 .character_map = normalizer.precompiled_charsmap(),
                 .adds_first_space = normalizer.add_dummy_prefix(),
                 .collapses_spaces = normalizer.remove_extra_whitespaces()};
  for (TokenId id = 0; id < tokenizer.size(); ++id)
    list.pieces.push_back({std::string(tokenizer.piece(id)), 0, PieceKind::control});
  for (const auto& piece : tokenizer.model().pieces()) {
    const std::optional<TokenId> id = tokenizer.id_of(piece.piece());
    (id ? list.pieces[*id] : list.unnumbered.emplace_back()) =
        Piece{std::string(piece.piece()), piece.score(), static_cast<PieceKind>(piece.type())};
  }
  return list;
}

Tokenizer build_tokenizer(const PieceList& list, const std::string& origin) {
  sentencepiece::ModelProto model;
  for (const std::vector<Piece>* pieces : {&list.pieces, &list.unnumbered}) {
    for (const Piece& piece : *pieces) {
      auto& added = *model.add_pieces();
      added.set_piece(piece.text);
      added.set_score(piece.score);
      added.set_type(static_cast<sentencepiece::ModelProto::SentencePiece::Type>(piece.kind));
    }
  }
  sentencepiece::TrainerSpec& trainer = *model.mutable_trainer_spec();
  trainer.set_model_type(list.is_bpe ? sentencepiece::TrainerSpec::BPE : sentencepiece::TrainerSpec::UNIGRAM);
  trainer.set_byte_fallback(std::ranges::count(list.pieces, PieceKind::byte, &Piece::kind) > 0);
  trainer.set_unk_surface("");
  sentencepiece::NormalizerSpec& normalizer = *model.mutable_normalizer_spec();
  normalizer.set_name(list.is_byte_level           ? byte_level_name
                      : list.character_map.empty() ? "identity"
                                                   : "precompiled");
  normalizer.set_precompiled_charsmap(list.character_map);
  normalizer.set_add_dummy_prefix(list.adds_first_space);
  normalizer.set_remove_extra_whitespaces(list.collapses_spaces);
  std::vector<std::string> id_table;
  if (!list.unnumbered.empty())
    std::ranges::transform(list.pieces, std::back_inserter(id_table), &Piece::text);
  return Tokenizer::from_bytes(model.SerializeAsString(), origin, std::move(id_table));
}

std::vector<bool> needed_pieces(const PieceList& list, std::vector<bool> used) {
  PieceIds ids;
  for (std::size_t id = 0; id < list.pieces.size(); ++id) ids.emplace(list.pieces[id].text, id);
  std::set<std::int32_t> scripts{USCRIPT_COMMON, USCRIPT_INHERITED, USCRIPT_LATIN};
  for (std::size_t id = 0; id < list.pieces.size(); ++id) {
    if (!used[id]) continue;
    for (const std::string_view character : characters_of(list.pieces[id].text))
      scripts.insert(script_of(character));
    if (list.is_bpe) mark_merges(list.pieces[id].text, list, ids, used);
  }
  for (std::size_t id = 0; id < list.pieces.size(); ++id) {
    const Piece& piece = list.pieces[id];
    const bool spells = characters_of(piece.text).size() == 1 && scripts.contains(script_of(piece.text));
    if (spells || piece.kind != PieceKind::normal) used[id] = true;
  }
  return used;
}

}  // namespace verto::tokenizer
