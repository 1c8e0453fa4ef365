#include "tokenizer/model_proto.h"

#include <sentencepiece_model.pb.h>

#include "common/text.h"
#include "tokenizer/model_proto.h"

namespace verto::tokenizer {
namespace {

sentencepiece::ModelProto parse_model(std::string_view bytes) {
  sentencepiece::ModelProto model;
  if (!model.ParseFromString(bytes)) model.Clear();
  return model;
}

}  // namespace

bool is_sentencepiece_model(std::string_view bytes) {
  const sentencepiece::ModelProto model = parse_model(bytes);
  return model.pieces_size() > 0 && model.has_normalizer_spec();
}

std::string without_least_likely_pieces(std::string_view bytes, std::int64_t size) {
  sentencepiece::ModelProto model = parse_model(bytes);
  // Pieces are stored by falling score.
  for (int index = model.pieces_size() - 1; index >= 0 && model.pieces_size() > size; --index) {
    const auto& piece = model.pieces(index);
    if (piece.type() == sentencepiece::ModelProto::SentencePiece::NORMAL &&
        characters_of(piece.piece()).size() > 1)
      model.mutable_pieces()->DeleteSubrange(index, 1);
  }
  return model.SerializeAsString();
}

std::string with_added_piece(std::string_view bytes, std::string_view text) {
  sentencepiece::ModelProto addition;
  auto& piece = *addition.add_pieces();
  piece.set_piece(text);
  piece.set_score(1);
  piece.set_type(sentencepiece::ModelProto::SentencePiece::USER_DEFINED);
  return std::string(bytes) + addition.SerializeAsString();  // messages that are joined are merged
}

}  // namespace verto::tokenizer
