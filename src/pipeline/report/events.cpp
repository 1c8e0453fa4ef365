#include "pipeline/report/events.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cctype>

namespace verto {
namespace {

template <typename Number>
std::string little_endian(Number number) {
  static_assert(std::endian::native == std::endian::little);
  const auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(number);
  return {bytes.begin(), bytes.end()};
}

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
  return bytes + static_cast<char>(number);
}

// The field numbers below are those of event.proto, summary.proto, tensor.proto and tensor_shape.proto.

std::string integer_field(unsigned field, std::int64_t value) {
  return varint(field << 3U) + varint(static_cast<std::uint64_t>(value));
}

std::string double_field(unsigned field, double value) {
  return varint((field << 3U) | 1U) + little_endian(value);
}

std::string bytes_field(unsigned field, std::string_view bytes) {
  return (varint((field << 3U) | 2U) + varint(bytes.size())).append(bytes);
}

std::string float_field(unsigned field, float value) {
  return varint((field << 3U) | 5U) + little_endian(value);
}

std::string masked_checksum(std::string_view bytes) {
  return little_endian<std::uint32_t>(std::rotr(crc32c(bytes), 15) + 0xa282ead8U);
}

std::string framed_event(double time, std::int64_t step, const std::string& content) {
  const std::string event = double_field(/*wall_time*/ 1, time) + integer_field(/*step*/ 2, step) + content;
  const std::string length = little_endian<std::uint64_t>(event.size());
  return length + masked_checksum(length) + event + masked_checksum(event);
}

std::string summary_value(std::string_view tag, const std::string& content) {
  return bytes_field(/*value*/ 1, bytes_field(/*tag*/ 1, tag) + content);
}

// TensorBoard reads text as Markdown or, at the flick of a switch, as HTML. A character reference is plain
// text to both. Leading spaces would start a block of code.
std::string inert_markdown(std::string_view text) {
  std::string inert;
  for (const unsigned char byte : text) {
    if ((byte < 0x80 && std::ispunct(byte) != 0) || (byte == ' ' && inert.empty())) {
      inert += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      inert += static_cast<char>(byte);
    }
  }
  return inert;
}

}  // namespace

std::uint32_t crc32c(std::string_view bytes) {
  static constexpr auto table = [] {
    std::array<std::uint32_t, 256> remainders{};
    for (std::uint32_t byte = 0; byte < remainders.size(); ++byte) {
      std::uint32_t value = byte;
      for (int bit = 0; bit < 8; ++bit) value = (value >> 1U) ^ ((value & 1U) * 0x82f63b78U);
      remainders[byte] = value;
    }
    return remainders;
  }();
  std::uint32_t sum = ~0U;
  for (const unsigned char byte : bytes) sum = table[(sum ^ byte) & 0xffU] ^ (sum >> 8U);
  return ~sum;
}

std::string opening_events(double time) {
  constexpr int status_start = 1;
  return framed_event(time, 0, bytes_field(/*file_version*/ 3, "brain.Event:2")) +
         framed_event(time, 0, bytes_field(/*session_log*/ 7, integer_field(/*status*/ 1, status_start)));
}

std::string scalars_event(const MetricRecord& record, double time) {
  std::string summary;
  const auto add = [&](std::string_view tag, double value) {
    summary += summary_value(tag, float_field(/*simple_value*/ 2, static_cast<float>(value)));
  };
  if (record.is_validation) {
    add("valid/loss", record.valid_loss);
    add("valid/bleu", record.bleu);
    add("valid/chrf", record.chrf);
  } else {
    add("train/loss", record.loss);
    add("train/learning_rate", record.learning_rate);
    add("train/gradient_norm", record.gradient_norm);
    add("train/target_tokens_per_second", record.target_tokens_per_second);
    add("progress/epoch", record.epoch);
    add("progress/pairs_seen", record.pairs_seen);
    add("progress/target_tokens_seen", record.target_tokens_seen);
    add("progress/seconds", record.seconds);
  }
  return framed_event(time, record.step, bytes_field(/*summary*/ 5, summary));
}

// A matrix of strings, [1 + samples, 3], which TensorBoard shows as a table.
std::string samples_event(const SampleSet& set, double time) {
  constexpr int type_string = 7;
  const auto axis = [](std::int64_t size) { return bytes_field(/*dim*/ 2, integer_field(/*size*/ 1, size)); };
  std::string tensor = integer_field(/*dtype*/ 1, type_string) +
                       bytes_field(/*tensor_shape*/ 2, axis(1 + std::ssize(set.samples)) + axis(3));
  const auto add_cell = [&](std::string_view cell) { tensor += bytes_field(/*string_val*/ 8, cell); };
  for (const char* heading : {"Source", "Reference", "Output"}) add_cell(heading);
  for (const SampleTranslation& sample : set.samples) {
    for (const auto* text : {&sample.source, &sample.reference, &sample.output})
      add_cell(inert_markdown(*text));
  }
  const std::string metadata = bytes_field(/*plugin_data*/ 1, bytes_field(/*plugin_name*/ 1, "text"));
  const std::string value = summary_value(
      "valid/samples", bytes_field(/*tensor*/ 8, tensor) + bytes_field(/*metadata*/ 9, metadata));
  return framed_event(time, set.step, bytes_field(/*summary*/ 5, value));
}

}  // namespace verto
