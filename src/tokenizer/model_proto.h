#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace verto::tokenizer {

// What Verto does with a SentencePiece file besides encoding: `bytes` is the file, and so is each result.

// Whether the bytes are well formed and hold pieces and a normalizer, as every whole file does.
bool is_sentencepiece_model(std::string_view bytes);

// A unigram model cut down to `size` pieces, by dropping the least likely of more than one character.
std::string without_least_likely_pieces(std::string_view bytes, std::int64_t size);

// The model with one more piece, which is never split or merged. It is a user-defined piece with a score,
// which SentencePiece itself gives to none.
std::string with_added_piece(std::string_view bytes, std::string_view text);

}  // namespace verto::tokenizer
