#include "pipeline/config/new_characters.h"

#include <fmt/ranges.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <algorithm>
#include <ranges>
#include <set>

#include "common/files.h"
#include "common/text.h"
#include "data/formats/pair_reader.h"
#include "pipeline/config/keys.h"
#include "tokenizer/piece_list.h"

namespace verto::pipeline {

namespace {

// Once each, with spaces between.
std::string characters_in_training(const Config& config, tokenizer::Normalization form) {
  std::vector<bool> is_used(UCHAR_MAX_VALUE + 1);
  std::string storage;
  const auto take = [&](std::string_view sentence, Side side) {
    const std::string_view text = tokenizer::normalize(sentence, side, form, storage);
    for (std::size_t position = 0; position < text.size();)
      is_used[std::max(next_code_point(text, position), 0)] = true;
  };
  for (std::size_t index = 0; index < config.data.train.size(); ++index) {
    data::CorpusOptions corpus = config.data.train[index];
    if (corpus.is_synthetic())
      corpus.source = corpus.target = corpus.source + corpus.target;  // the one that is given
    if (corpus.path.empty() ? !is_file(corpus.source) || !is_file(corpus.target) : !is_file(corpus.path))
      continue;
    Findings().attempt([&] {
      const auto reader = data::open_corpus(corpus, config.data, corpus_section(index), config.origins);
      while (const std::optional<data::TextPair> pair = reader->next()) {
        if (!pair->source_is_valid || !pair->target_is_valid) continue;
        take(pair->source, Side::source);
        take(pair->target, Side::target);
      }
    });
  }
  icu::UnicodeString characters;
  for (std::int32_t character = '!'; character <= UCHAR_MAX_VALUE; ++character) {
    if (is_used[character]) characters.append(character).append(u' ');
  }
  std::string text;
  return characters.toUTF8String(text);
}

}  // namespace

model::ModelDescription with_new_characters(model::ModelDescription base, const Config& config,
                                            Findings& findings) {
  const tokenizer::Tokenizer old = base.tokenizers.source;
  if (base.info.family.empty() || config.has_tokenizer_keys || !base.tokenizers.is_joint() ||
      old.has_byte_fallback())
    return base;
  const std::string unknown = old.unknown_text(characters_in_training(config, old.normalization()));
  std::set<std::string> added;
  for (const std::string_view character : characters_of(unknown)) {
    if (!old.id_of(character)) added.emplace(character);
  }
  if (added.empty()) return base;

  tokenizer::PieceList list = tokenizer::list_pieces(old);
  std::erase_if(list.unnumbered, [&](const tokenizer::Piece& piece) { return added.contains(piece.text); });
  const float rarest = std::ranges::min(list.pieces, {}, &tokenizer::Piece::score).score;
  for (const std::string& character : added) list.pieces.push_back({character, rarest});
  const tokenizer::Tokenizer extended =
      tokenizer::build_tokenizer(list, base.folder.string()).with_normalization(old.normalization());
  base.tokenizers = {extended, extended};
  base.info.architecture.source_vocab = base.info.architecture.target_vocab = extended.size();
  base.info.added_pieces += std::ssize(added);

  constexpr std::size_t most_shown = 30;
  findings.add(Diagnostic::note("characters-added", fmt::format("the model gets pieces for {} that it lacks",
                                                                format_count(std::ssize(added), "character")))
                   .at("data.train",
                       printable(fmt::format("has {}{}", fmt::join(added | std::views::take(most_shown), " "),
                                             added.size() > most_shown ? " and more" : "")))
                   .fixed_by("nothing is needed: training teaches it to read and write them"));
  return base;
}

}  // namespace verto::pipeline
