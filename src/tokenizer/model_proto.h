#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace verto {

// The parts of a SentencePiece file that decide how it encodes. The library shows them only through its
// generated protobuf header, which a build from source does not install. Views point into the file's bytes.

enum class PieceKind { normal = 1, unknown = 2, control = 3, user_defined = 4, unused = 5, byte = 6 };

struct StoredPiece {
  std::string_view text;
  std::uint32_t score_bits = 0;  // of a float
  PieceKind kind = PieceKind::normal;
  std::string_view record;  // all the bytes that this piece takes in the file

  // By with_added_piece. SentencePiece itself gives its user-defined pieces no score.
  [[nodiscard]] bool is_added() const { return kind == PieceKind::user_defined && score_bits != 0; }
};

struct StoredNormalizer {
  std::string_view name;
  std::string_view rules;
  bool adds_space = true;
  bool removes_extra_spaces = true;
  bool escapes_spaces = true;
};

struct ModelProto {
  std::vector<StoredPiece> pieces;
  std::string_view algorithm = "unigram";
  bool has_byte_fallback = false;
  bool space_is_suffix = false;
  StoredNormalizer normalizer;
  StoredNormalizer denormalizer;
};

// Nothing unless the bytes are well formed and hold pieces and a normalizer, as every whole file does.
std::optional<ModelProto> parse_model_proto(std::string_view bytes);

// A unigram model cut down to `size` pieces, by dropping the least likely of more than one character.
std::string without_least_likely_pieces(std::string_view bytes, std::int64_t size);

// The model with one more piece, which is never split or merged.
std::string with_added_piece(std::string_view bytes, std::string_view text);

}  // namespace verto
