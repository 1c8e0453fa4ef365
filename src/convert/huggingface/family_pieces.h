#pragma once

#include <string>

#include "convert/huggingface/stated_model.h"
#include "tokenizer/piece_list.h"

namespace verto::convert::huggingface {

// The name of a row that has no piece in the model's files.
std::string filler_name(std::size_t row);

struct FamilyPieces {
  tokenizer::PieceList list;  // a piece for each row of the embeddings
  std::string origin;
  bool ends_with_language = false;  // sources do, as in the first release of NLLB's tokenizer
};

// Reads the one tokenizer of any family but Marian: from tokenizer.json if there is one, as Transformers
// does.
FamilyPieces read_family_pieces(const Repository& repository, const StatedModel& stated);

}  // namespace verto::convert::huggingface
