#include "model/disagreement.h"

#include <fmt/ranges.h>

#include <unordered_map>

#include "common/text.h"
#include "model/tensor_table.h"

namespace verto {
namespace {

template <typename Value>
std::string show(const Value& value) {
  return fmt::format("{}", value);
}
std::string show(const std::optional<TokenId>& id) {
  return id ? std::to_string(*id) : "null";
}
std::string show(NormPlacement value) {
  return name_of(value, norm_choices());
}
std::string show(Activation value) {
  return name_of(value, activation_choices());
}
std::string show(Tying value) {
  return name_of(value, tying_choices());
}
std::string show(PositionLayout value) {
  return name_of(value, position_layout_choices());
}

std::string name_and_shape(const TensorSpec& tensor) {
  return fmt::format("{} is {}", tensor.name, to_string(tensor.shape));
}

// For two tables that differ in one field: the tensors that it resizes, or else adds or removes.
TensorGroup touched_tensors(const TensorTable& found, const TensorTable& expected) {
  std::unordered_map<std::string_view, const Shape*> unclaimed;
  for (const TensorSpec& tensor : expected.tensors) unclaimed.emplace(tensor.name, &tensor.shape);
  TensorGroup group;
  for (const TensorSpec& tensor : found.tensors) {
    const auto wanted = unclaimed.extract(tensor.name);
    if (!wanted) {
      group.add(fmt::format("{} {} is extra", tensor.name, to_string(tensor.shape)));
    } else if (*wanted.mapped() != tensor.shape) {
      group.add(name_and_shape(tensor));
    }
  }
  for (const TensorSpec& tensor : expected.tensors) {
    if (unclaimed.contains(tensor.name))
      group.add(fmt::format("{} {} is missing", tensor.name, to_string(tensor.shape)));
  }
  return group;
}

class Comparison {
 public:
  Comparison(const Architecture& found, const Architecture& expected)
      : found_(found), expected_(expected), table_(found) {}

  template <typename Value>
  void compare(const std::string& key, Value Architecture::* field) {
    if (found_.*field == expected_.*field) return;
    Architecture changed = found_;
    changed.*field = expected_.*field;
    add({key, show(found_.*field), show(expected_.*field)}, changed);
  }

  std::vector<Disagreement> disagreements;

 private:
  void add(Disagreement disagreement, const Architecture& changed) {
    TensorGroup group = touched_tensors(table_, TensorTable(changed));
    if (group.count == 0 && disagreement.key == "source_vocab") {
      group.add(name_and_shape(table_.tensors[table_.encoder.embedding]));  // tied to the output
    }
    const bool is_an_axis =
        disagreement.is_vocabulary() || disagreement.key == "width" || disagreement.key == "feed_forward";
    if (is_an_axis) {
      disagreement.fact = group.summary();
    } else {
      disagreement.fact = fmt::format("{} is {}", disagreement.key, disagreement.found);
      if (group.count > 0) disagreement.fact += ": " + group.summary();
    }
    disagreements.push_back(std::move(disagreement));
  }

  const Architecture& found_;
  const Architecture& expected_;
  TensorTable table_;
};

}  // namespace

void TensorGroup::add(std::string fact) {
  if (count++ == 0) first = std::move(fact);
}

std::string TensorGroup::summary() const {
  return count <= 1 ? first
                    : fmt::format("{}, and likewise {}", first, format_count(count - 1, "more tensor"));
}

std::vector<Disagreement> compare_architectures(const Architecture& found, const Architecture& expected) {
  Comparison comparison(found, expected);
  comparison.compare("encoder_layers", &Architecture::encoder_layers);
  comparison.compare("decoder_layers", &Architecture::decoder_layers);
  comparison.compare("width", &Architecture::width);
  comparison.compare("heads", &Architecture::heads);
  comparison.compare("feed_forward", &Architecture::feed_forward);
  comparison.compare("source_vocab", &Architecture::source_vocab);
  comparison.compare("target_vocab", &Architecture::target_vocab);
  comparison.compare("norm", &Architecture::norm);
  comparison.compare("norm_epsilon", &Architecture::norm_epsilon);
  comparison.compare("activation", &Architecture::activation);
  comparison.compare("tie_embeddings", &Architecture::tie_embeddings);
  comparison.compare("position_layout", &Architecture::position_layout);
  comparison.compare("embedding_scale", &Architecture::embedding_scale);
  comparison.compare("output_bias", &Architecture::output_bias);
  comparison.compare("source_end", &Architecture::source_end);
  comparison.compare("decoder_start", &Architecture::decoder_start);
  comparison.compare("target_end", &Architecture::target_end);
  comparison.compare("banned_ids", &Architecture::banned_ids);
  return std::move(comparison.disagreements);
}

}  // namespace verto
