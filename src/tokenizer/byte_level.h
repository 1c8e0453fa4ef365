#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace verto::tokenizer {

// GPT-2's byte-level BPE, which BART has. Its pieces spell each byte as a visible character. Verto keeps it
// as a SentencePiece model with this normalizer's name, whose pieces have ▁ for the space.
inline constexpr std::string_view byte_level_name = "byte_level";

// The stretches that no piece crosses, spelt byte by byte.
std::vector<std::string> byte_level_words(std::string_view text);

// The bytes that pieces spell.
std::string from_byte_level(std::string_view spelt);

// Between Verto's spelling of a piece and GPT-2's, which has Ġ for the space.
std::string with_gpt2_space(std::string_view piece);
std::string without_gpt2_space(std::string_view piece);

}  // namespace verto::tokenizer
