#include "pipeline/report/events.h"

#include <absl/crc/crc32c.h>
#include <events.pb.h>
#include <fmt/format.h>

#include <array>
#include <bit>
#include <cctype>

namespace verto::pipeline {
namespace {

template <typename Number>
std::string little_endian(Number number) {
  static_assert(std::endian::native == std::endian::little);
  const auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(number);
  return {bytes.begin(), bytes.end()};
}

std::string masked_checksum(std::string_view bytes) {
  return little_endian(std::rotr(static_cast<std::uint32_t>(absl::ComputeCrc32c(bytes)), 15) + 0xa282ead8U);
}

std::string framed(tensorboard::Event event, double time, std::int64_t step) {
  event.set_wall_time(time);
  event.set_step(step);
  const std::string bytes = event.SerializeAsString();
  const std::string length = little_endian<std::uint64_t>(bytes.size());
  return length + masked_checksum(length) + bytes + masked_checksum(bytes);
}

tensorboard::Summary::Value& add_value(tensorboard::Event& event, std::string_view tag) {
  tensorboard::Summary::Value& value = *event.mutable_summary()->add_values();
  value.set_tag(tag);
  return value;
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

std::string opening_events(double time) {
  tensorboard::Event version;
  version.set_file_version("brain.Event:2");
  tensorboard::Event start;
  start.mutable_session_log()->set_status(tensorboard::Event::SessionLog::START);
  return framed(version, time, 0) + framed(start, time, 0);
}

std::string scalars_event(const MetricRecord& record, double time) {
  tensorboard::Event event;
  const auto add = [&](std::string_view tag, double value) {
    add_value(event, tag).set_scalar(static_cast<float>(value));
  };
  if (record.is_validation) {
    add("valid/loss", record.valid_loss);
    add("valid/bleu", record.bleu);
    add("valid/chrf", record.chrf);
    for (const training::SetScores& set : record.sets) {
      add("valid/" + set.name + "/loss", set.loss);
      add("valid/" + set.name + "/bleu", set.bleu);
      add("valid/" + set.name + "/chrf", set.chrf);
    }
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
  return framed(event, time, record.step);
}

// A matrix of strings, [1 + samples, 3], which TensorBoard shows as a table.
std::string samples_event(const SampleSet& set, double time) {
  tensorboard::Event event;
  tensorboard::Summary::Value& value = add_value(event, "valid/samples");
  value.mutable_metadata()->mutable_plugin()->set_name("text");
  tensorboard::Tensor& table = *value.mutable_tensor();
  table.set_type(tensorboard::Tensor::STRING);
  table.mutable_shape()->add_axes()->set_size(1 + std::ssize(set.samples));
  table.mutable_shape()->add_axes()->set_size(3);
  for (const char* heading : {"Source", "Reference", "Output"}) table.add_strings(heading);
  for (const SampleTranslation& sample : set.samples) {
    for (const auto* text : {&sample.source, &sample.reference, &sample.output})
      table.add_strings(inert_markdown(*text));
  }
  return framed(event, time, set.step);
}

}  // namespace verto::pipeline
