#include "model/options.h"

namespace verto::model {

Choices<Preset> preset_choices() {
  return {{"tiny", Preset::tiny},      {"quick", Preset::quick}, {"compact", Preset::compact},
          {"small", Preset::small},    {"base", Preset::base},   {"big", Preset::big},
          {"student", Preset::student}};
}

void ModelOptions::declare(OptionSet& options) {
  options.add("preset", preset, preset_choices(), "The sizes to start from; the keys below override them");
  declare_keys(architecture, options);
  options.add("dropout", dropout, {0, 0.9}, "Dropout on embeddings and on each block's output");
  options.add("attention_dropout", attention_dropout, {0, 0.9},
              "Dropout on attention weights; auto is dropout, but at most 0.1");
  options.add("activation_dropout", activation_dropout, {0, 0.9},
              "Dropout inside the feed-forward blocks; auto is dropout, but at most 0.1");
  options.add("tie_embeddings", tie_embeddings, tying_choices(),
              "Which embeddings share the output layer's matrix; auto is the most that the tokenizers allow");
}

Architecture ModelOptions::applied_to(Architecture base) const {
  for_each_field([&](const char* /*key*/, auto member, const auto& /*limits*/, std::string_view help) {
    if (!help.empty()) base.*member = architecture.*member;
  });
  base.tie_embeddings = tie_embeddings.value_or(base.tie_embeddings);
  return base;
}

}  // namespace verto::model
