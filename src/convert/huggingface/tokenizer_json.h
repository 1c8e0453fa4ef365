#pragma once

#include <filesystem>
#include <string>

#include "tokenizer/piece_list.h"

namespace verto::convert::huggingface {

// The file of Hugging Face's tokenizers library, as far as SentencePiece or byte-level BPE can stand for it.
// An id that no piece has gets one with no text. Refuses by name any step that would split text otherwise.
tokenizer::PieceList read_tokenizer_json(const std::filesystem::path& file);

// The same from BART's vocab.json and merges.txt.
tokenizer::PieceList read_byte_level_files(const std::filesystem::path& vocabulary,
                                           const std::filesystem::path& merges);

// Gives a piece that Transformers added its id. A special one is never text, and any other is cut out of it
// whole.
void place_added_piece(tokenizer::PieceList& list, const std::string& text, std::size_t id, bool is_special);

// `before` and `after` are the pieces that the file puts around each sentence.
std::string tokenizer_json_text(const tokenizer::PieceList& list, const TokenIds& before,
                                const TokenIds& after);

}  // namespace verto::convert::huggingface
