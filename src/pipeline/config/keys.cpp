#include "pipeline/config/keys.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "pipeline/config/typing_slips.h"

namespace verto::pipeline {
namespace {

// What other toolkits call Verto's keys. Marian's hyphens are read as underscores.
constexpr auto foreign_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"accum_count", "train.update_tokens"},
    {"after_batches", "train.max_steps"},
    {"after_epochs", "train.epochs"},
    {"batch_size", "train.batch_tokens or train.batch_sentences"},
    {"beam_size", "translate.beam"},
    {"d_model", "model.width"},
    {"dec_depth", "model.decoder_layers"},
    {"dec_layers", "model.decoder_layers"},
    {"decay_method", "train.schedule"},
    {"dim_emb", "model.width"},
    {"dim_vocabs", "tokenizer.vocab_size"},
    {"early_stopping", "train.patience"},
    {"enc_depth", "model.encoder_layers"},
    {"enc_layers", "model.encoder_layers"},
    {"gpu_ranks", "train.device"},
    {"hidden_size", "model.width"},
    {"keep_checkpoint", "train.keep_checkpoints"},
    {"layers", "model.encoder_layers and model.decoder_layers"},
    {"learn_rate", "train.learning_rate"},
    {"lr", "train.learning_rate"},
    {"lr_warmup", "train.warmup_steps"},
    {"max_grad_norm", "train.clip_norm"},
    {"mini_batch", "train.batch_sentences"},
    {"mini_batch_words", "train.batch_tokens"},
    {"model_dir", "run_dir"},
    {"num_heads", "model.heads"},
    {"num_layers", "model.encoder_layers and model.decoder_layers"},
    {"path_src", "source, within a corpus"},
    {"path_tgt", "target, within a corpus"},
    {"report_every", "train.log_every"},
    {"save_checkpoint_steps", "train.save_every"},
    {"save_model", "run_dir"},
    {"share_embeddings", "model.tie_embeddings"},
    {"share_vocab", "tokenizer.joint"},
    {"src", "source, within a corpus"},
    {"src_seq_length", "data.max_length"},
    {"src_subword_model", "tokenizer.source_model"},
    {"src_vocab_size", "tokenizer.vocab_size"},
    {"tgt", "target, within a corpus"},
    {"tgt_subword_model", "tokenizer.target_model"},
    {"train_from", "train.init_from"},
    {"train_sets", "data.train"},
    {"train_steps", "train.max_steps"},
    {"transformer_ff", "model.feed_forward"},
    {"transformer_heads", "model.heads"},
    {"valid_sets", "data.valid"},
    {"valid_steps", "train.valid_every"},
    {"weight", "repeat, within a corpus"},
    {"word_vec_size", "model.width"},
});

// The sections of a config that has its defaults and one corpus of each kind.
const std::deque<Section>& declared_sections() {
  static Config defaults{.data = {.train = {data::CorpusOptions()}, .valid = {data::CorpusOptions()}}};
  static const std::deque<Section> sections = sections_of(defaults);
  return sections;
}

const Section& declared_section(std::string_view name) {
  const std::string wanted = name.starts_with("data.") ? "data.valid" : std::string(name);
  return *std::ranges::find(declared_sections(), wanted, &Section::name);
}

// Keys and subsections.
std::vector<std::string> names_in(std::string_view section) {
  std::vector<std::string> names;
  for (const Option& option : declared_section(section).options.all()) names.push_back(option.key);
  for (const Section& other : declared_sections()) {
    if (section.empty() && is_top_section(other.name)) names.push_back(other.name);
  }
  if (section == "data") names.insert(names.end(), {"train", "valid", "test"});
  return names;
}

// The sections that hold exactly this name.
std::vector<std::string> homes_of(std::string_view name) {
  std::vector<std::string> homes;
  for (const Section& section : declared_sections()) {
    if (section.name == "data.valid" || std::ranges::count(names_in(section.name), name) == 0) continue;
    homes.push_back(section.name.empty()           ? "at the top level"
                    : is_top_section(section.name) ? "under " + section.name
                                                   : "within a corpus under data.train");
  }
  return homes;
}

std::optional<std::string_view> verto_name_for(std::string_view foreign) {
  std::string name(foreign);
  std::ranges::replace(name, '-', '_');
  for (const auto& [theirs, ours] : foreign_names) {
    if (theirs == name) return ours;
  }
  return std::nullopt;
}

std::string advice_on_key(std::string_view section, std::string_view name) {
  if (const auto homes = homes_of(name); !homes.empty()) {
    return fmt::format("move it: {} belongs {}", name, fmt::join(homes, " or "));
  }
  if (const auto ours = verto_name_for(name)) return fmt::format("Verto's name for this is {}", *ours);
  if (const auto slip = slip_in_key(name)) return *slip;
  if (const auto near = respell_key(section, name)) return fmt::format("did you mean {}?", *near);
  if (const std::size_t dot = name.rfind('.'); dot != std::string_view::npos) {
    if (is_key_name(name.substr(dot + 1))) {
      return fmt::format("write {} on an indented line under {}", name.substr(dot + 1), name.substr(0, dot));
    }
  }
  for (const Section& other : declared_sections()) {
    if (const auto near = nearest(name, names_in(other.name))) {
      return fmt::format("did you mean {}, {}?", *near, homes_of(*near).front());
    }
  }
  return fmt::format("remove it, or choose from {}", fmt::join(names_in(section), ", "));
}

}  // namespace

std::deque<Section> sections_of(Config& config) {
  std::deque<Section> sections;
  const auto add = [&](std::string name, auto& part) {
    part.declare(sections.emplace_back(Section{.name = std::move(name)}).options);
  };
  add("", config);
  add("data", config.data);
  for (const auto& [name, corpus] : corpora_of(config.data)) add(name, *corpus);
  add("tokenizer", config.tokenizer);
  add("model", config.model);
  add("train", config.train);
  add("translate", config.translate);
  return sections;
}

std::string full_key(std::string_view section, std::string_view name) {
  return fmt::format("{}{}{}", section, section.empty() ? "" : ".", name);
}

std::string corpus_section(std::size_t index) {
  return fmt::format("data.train[{}]", index);
}

std::string valid_section(std::size_t index) {
  return index == 0 ? "data.valid" : fmt::format("data.valid[{}]", index);
}

std::vector<std::pair<std::string, data::CorpusOptions*>> corpora_of(data::DataOptions& data) {
  std::vector<std::pair<std::string, data::CorpusOptions*>> corpora;
  corpora.reserve(data.train.size() + data.valid.size() + 1);
  for (std::size_t index = 0; index < data.train.size(); ++index)
    corpora.emplace_back(corpus_section(index), &data.train[index]);
  for (std::size_t index = 0; index < data.valid.size(); ++index)
    corpora.emplace_back(valid_section(index), &data.valid[index]);
  if (data.test) corpora.emplace_back("data.test", &*data.test);
  return corpora;
}

bool is_top_section(std::string_view name) {
  return !name.empty() && !name.starts_with("data.") &&
         std::ranges::count(declared_sections(), name, &Section::name) > 0;
}

bool is_corpus_list(std::string_view section, std::string_view name) {
  return section == "data" && (name == "train" || name == "valid" || name == "test");
}

const Option* declaration_of(std::string_view section, std::string_view name) {
  const auto& options = declared_section(section).options.all();
  const auto found = std::ranges::find(options, name, &Option::key);
  return found == options.end() ? nullptr : &*found;
}

bool is_key_name(std::string_view name) {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const Section& section : declared_sections()) {
      std::ranges::copy(names_in(section.name), std::back_inserter(all));
    }
    return all;
  }();
  return std::ranges::count(names, name) > 0;
}

std::optional<std::string> respell_key(std::string_view section, std::string_view name) {
  if (is_key_name(name) || verto_name_for(name)) return std::nullopt;
  return nearest(name, names_in(section));
}

Diagnostic unknown_key(std::string_view section, std::string_view name, const std::string& origin) {
  const std::string where = section.empty() ? "at the top level" : fmt::format("under {}", section);
  return Diagnostic::error("unknown-key", fmt::format("there is no key {} {}", quote(name), where))
      .at(origin, is_key_name(name) ? "is in the wrong section" : "is not a key that Verto knows")
      .fixed_by(advice_on_key(section, name));
}

}  // namespace verto::pipeline
