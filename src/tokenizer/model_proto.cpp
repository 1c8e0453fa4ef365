#include "tokenizer/model_proto.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "common/text.h"

namespace verto {
namespace {

struct Malformed : std::exception {};

// Field numbers below are those of sentencepiece_model.proto.
struct Field {
  std::uint64_t number = 0;
  std::uint64_t value = 0;  // of a numeric field
  std::string_view bytes;   // of a string or message
  std::string_view record;  // the whole field, with its tag
};

std::string_view take_bytes(std::string_view& input, std::uint64_t count) {
  if (count > input.size()) throw Malformed();
  const std::string_view taken = input.substr(0, count);
  input.remove_prefix(count);
  return taken;
}

std::uint64_t take_varint(std::string_view& input) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<unsigned char>(take_bytes(input, 1)[0]);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  throw Malformed();
}

std::uint64_t take_little_endian(std::string_view& input, std::uint64_t count) {
  std::uint64_t value = 0;
  for (const char byte : std::views::reverse(take_bytes(input, count))) {
    value = (value << 8U) | static_cast<unsigned char>(byte);
  }
  return value;
}

Field take_field(std::string_view& input) {
  const std::string_view start = input;
  const std::uint64_t tag = take_varint(input);
  Field field{.number = tag >> 3U};
  switch (tag & 7U) {
    case 0:
      field.value = take_varint(input);
      break;
    case 1:
      field.value = take_little_endian(input, 8);
      break;
    case 2:
      field.bytes = take_bytes(input, take_varint(input));
      break;
    case 5:
      field.value = take_little_endian(input, 4);
      break;
    default:
      throw Malformed();
  }
  field.record = start.substr(0, start.size() - input.size());
  return field;
}

StoredPiece parse_piece(const Field& message) {
  StoredPiece piece{.record = message.record};
  for (std::string_view input = message.bytes; !input.empty();) {
    const Field field = take_field(input);
    if (field.number == 1) piece.text = field.bytes;
    if (field.number == 2) piece.score_bits = static_cast<std::uint32_t>(field.value);
    if (field.number == 3 && (field.value < 1 || field.value > 6)) throw Malformed();
    if (field.number == 3) piece.kind = static_cast<PieceKind>(field.value);
  }
  if (piece.text.empty()) throw Malformed();
  return piece;
}

void parse_trainer(std::string_view input, ModelProto& model) {
  static constexpr auto algorithms = std::to_array<std::string_view>({"unigram", "bpe", "word", "char"});
  while (!input.empty()) {
    const Field field = take_field(input);
    if (field.number == 3 && (field.value < 1 || field.value > algorithms.size())) throw Malformed();
    if (field.number == 3) model.algorithm = algorithms[field.value - 1];
    if (field.number == 24) model.space_is_suffix = field.value != 0;
    if (field.number == 35) model.has_byte_fallback = field.value != 0;
  }
}

void parse_normalizer(std::string_view input, StoredNormalizer& normalizer) {
  while (!input.empty()) {
    const Field field = take_field(input);
    if (field.number == 1) normalizer.name = field.bytes;
    if (field.number == 2) normalizer.rules = field.bytes;
    if (field.number == 3) normalizer.adds_space = field.value != 0;
    if (field.number == 4) normalizer.removes_extra_spaces = field.value != 0;
    if (field.number == 5) normalizer.escapes_spaces = field.value != 0;
  }
}

bool is_one_character(std::string_view text) {
  std::size_t position = 0;
  next_code_point(text, position);
  return position == text.size();
}

}  // namespace

std::optional<ModelProto> parse_model_proto(std::string_view bytes) {
  ModelProto model;
  bool has_normalizer = false;
  try {
    while (!bytes.empty()) {
      const Field field = take_field(bytes);
      if (field.number == 1) model.pieces.push_back(parse_piece(field));
      if (field.number == 2) parse_trainer(field.bytes, model);
      if (field.number == 3) parse_normalizer(field.bytes, model.normalizer);
      if (field.number == 5) parse_normalizer(field.bytes, model.denormalizer);
      has_normalizer = has_normalizer || field.number == 3;
    }
  } catch (const Malformed&) {
    return std::nullopt;
  }
  if (model.pieces.empty() || !has_normalizer) return std::nullopt;
  return model;
}

std::string without_least_likely_pieces(std::string_view bytes, std::int64_t size) {
  // Pieces are stored first, and by falling score.
  std::vector<StoredPiece> pieces = parse_model_proto(bytes).value().pieces;
  const std::string_view after_pieces = bytes.substr(pieces.back().record.end() - bytes.begin());
  std::int64_t surplus = std::ssize(pieces) - size;
  for (StoredPiece& piece : std::views::reverse(pieces)) {
    if (surplus <= 0 || piece.kind != PieceKind::normal || is_one_character(piece.text)) continue;
    piece.record = {};
    --surplus;
  }
  std::string kept;
  for (const StoredPiece& piece : pieces) kept += piece.record;
  return kept.append(after_pieces);
}

std::string with_added_piece(std::string_view bytes, std::string_view text) {
  using namespace std::string_literals;
  const auto first_field = [](std::string_view content) {
    std::string field = "\x0a";
    std::size_t size = content.size();
    for (; size >= 0x80; size >>= 7) field += static_cast<char>(size | 0x80);
    return (field += static_cast<char>(size)).append(content);
  };
  const std::string score_one_and_user_defined = "\x15\0\0\x80\x3f\x18\x04"s;
  return std::string(bytes) + first_field(first_field(text) + score_one_and_user_defined);
}

}  // namespace verto
