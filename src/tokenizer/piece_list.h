#pragma once

#include <string>
#include <vector>

#include "tokenizer/tokenizer.h"
#include "tokenizer/vocabulary.h"

namespace verto::tokenizer {

struct Piece {
  std::string text;
  float score = 0;  // in BPE, the piece with the highest is merged first
  PieceKind kind = PieceKind::normal;
};

// A tokenizer in a form that can be edited, and read from or written to other formats.
struct PieceList {
  std::vector<Piece> pieces;      // by id
  std::vector<Piece> unnumbered;  // take part in splitting, and then become the unknown id
  bool is_bpe = false;
  bool is_byte_level = false;
  std::string character_map;  // SentencePiece's compiled normalizer
  bool adds_first_space = true;
  bool collapses_spaces = true;
};

// SentencePiece's usual one: NFKC, with every kind of white space made a space.
std::string nfkc_character_map();

PieceList list_pieces(const Tokenizer& tokenizer);

// Its unknown id is decoded as nothing. It falls back on bytes if it has any. Throws Error if the list is
// unsound.
Tokenizer build_tokenizer(const PieceList& list, const std::string& origin);

// [pieces]: those that a tokenizer needs in order to split some text as before, which used the pieces that
// `used` marks. Characters of the same scripts stay too, so that other such text can still be spelt.
std::vector<bool> needed_pieces(const PieceList& list, std::vector<bool> used);

}  // namespace verto::tokenizer
