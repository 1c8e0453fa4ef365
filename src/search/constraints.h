#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>
#include "common/tokens.h"

namespace verto::search {

// Something that a translation must hold.
struct Phrase {
  std::vector<TokenIds> spellings;  // the ways in which search tries to write it; none is empty
  // Whether tokens that lacked it before their last one hold it now, however it is spelt or inflected.
  std::function<bool(std::span<const TokenId>)> ends;
};

inline constexpr std::size_t max_phrases = 64;

// How far a hypothesis has come with its phrases.
struct PhraseProgress {
  std::uint64_t written = 0;  // a bit for each
  double level = 0;           // their number, and the share of one that is under way
};

// `written` is that of the tokens without their last.
PhraseProgress progress_after(std::span<const Phrase> phrases, std::uint64_t written,
                              std::span<const TokenId> tokens);

// The tokens that would begin or continue a phrase that is not written yet.
TokenIds advancing_tokens(std::span<const Phrase> phrases, std::uint64_t written,
                          std::span<const TokenId> tokens);

// Which of some hypotheses, given by their levels and likeliest first, take the `width` places of a beam.
// Those that no likelier one has overtaken come first, and among them always the furthest, so that search
// both follows the model and finishes the phrases.
std::vector<bool> share_beam(std::span<const double> levels, std::size_t width);

}  // namespace verto::search
