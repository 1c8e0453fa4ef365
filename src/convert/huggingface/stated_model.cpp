#include "convert/huggingface/stated_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <regex>

#include "common/text.h"
#include "model/json_fields.h"
#include "model/limits.h"
#include "model/model_json.h"

namespace verto::convert::huggingface {
namespace {

// Settings that change what generate writes, with the values at which they do nothing.
Json idle_generation_settings() {
  return {{"do_sample", false},
          {"repetition_penalty", 1},
          {"encoder_repetition_penalty", 1},
          {"no_repeat_ngram_size", 0},
          {"encoder_no_repeat_ngram_size", 0},
          {"min_length", 0},
          {"min_new_tokens", 0},
          {"forced_bos_token_id", nullptr},
          {"sequence_bias", nullptr},
          {"num_beam_groups", 1},
          {"exponential_decay_length_penalty", nullptr}};
}

class ConfigReader {
 public:
  ConfigReader(const Repository& repository, Findings& findings)
      : repository_(repository),
        findings_(findings),
        config_(repository.settings("config.json")),
        generation_(repository.settings("generation_config.json")) {}

  StatedModel read() {
    model_.family = &read_family();
    const Json defaults = model_.family->config_defaults();
    for (const auto& [key, value] : defaults.items()) {
      if (config_[key].is_null()) config_[key] = value;
    }
    if (config_["num_decoder_layers"].is_null()) config_["num_decoder_layers"] = Json(config_["num_layers"]);
    for (Json* file : {&config_, &generation_}) {
      Json& end = (*file)["eos_token_id"];
      if (end.is_array() && end.size() == 1) end = Json(end.front());
    }
    read_own_facts();
    read_architecture();
    read_generation();
    if (!problems_.empty()) findings_.add(invalid_settings(repository_, problems_));
    findings_.throw_if_errors();
    return model_;
  }

 private:
  model::JsonFields config() { return {&config_, "config.json ", problems_}; }

  // Older releases kept the settings for generation in config.json.
  [[nodiscard]] bool is_in_generation(const std::string& key) const {
    return !generation_.value(key, Json()).is_null();
  }
  model::JsonFields holder_of(const std::string& key) {
    return is_in_generation(key) ? model::JsonFields(&generation_, "generation_config.json ", problems_)
                                 : config();
  }
  [[nodiscard]] Json setting(const std::string& key) const {
    return (is_in_generation(key) ? generation_ : config_).value(key, Json());
  }
  [[nodiscard]] std::string key_origin(const std::string& key) const {
    return (is_in_generation(key) ? "generation_config.json " : "config.json ") + key;
  }
  [[nodiscard]] std::string origin_of(const std::string& key) const {
    return (repository_.folder() / key_origin(key)).string();
  }

  void refuse(const std::string& what, const std::string& key, std::string fact) {
    findings_.add(Diagnostic::error("cannot-import", "Verto cannot compute a model with " + what)
                      .at(origin_of(key), std::move(fact))
                      .fixed_by("use this model with Transformers, or import another"));
  }

  const Family& read_family() {
    Json type = config_["model_type"];
    for (const Family& family : families()) {
      if (type.is_null() && config_["architectures"] == Json::array({family.model_class})) type = family.type;
    }
    const Family* family = type.is_string() ? find_family(type.get<std::string>()) : nullptr;
    if (family != nullptr && (type != "pegasus" || repository_.lists("source.spm"))) return *family;
    const std::string name = type.is_string() ? quote(type.get<std::string>()) : "not stated";
    throw Error(
        Diagnostic::error("cannot-import", "Verto cannot compute a model whose type is " + name)
            .at(origin_of("model_type"),
                "is " + name +
                    (type == "pegasus" ? ", without the source.spm of a model that Verto exported" : ""))
            .fixed_by("give a model of type marian, t5, mt5, m2m_100, mbart or bart, as OPUS-MT, MADLAD and "
                      "NLLB are, or a folder that verto export wrote"));
  }

  void read_own_facts() {
    if (!config().has("verto")) return;
    model::JsonFields own = config().section("verto");
    model_.info = model::read_model_info(own);
    model_.source_identity = own.text("source_tokenizer");
    model_.target_identity = own.text("target_tokenizer");
  }

  model::Activation activation_named(const std::string& name, const std::string& key) {
    const Choices<model::Activation> known = activation_names();
    const auto found = std::ranges::find(known, name, [](const auto& choice) { return choice.first; });
    if (found != known.end()) return found->second;
    refuse("the activation " + quote(name), key, "is not relu, gelu, gelu_new, swish or silu");
    return model::Activation::relu;
  }

  void read_architecture() {
    model::JsonFields fields = config();
    const Family& family = *model_.family;
    model::Architecture& sizes = model_.info.architecture;
    sizes = family.fixed;
    for (const SizeKey& size : family.size_keys()) sizes.*size.field = fields.whole(size.key, {1, size.most});
    sizes.source_vocab = sizes.target_vocab = fields.whole("vocab_size", {1, model::max_vocab});
    model_.feed_forward = {sizes.feed_forward, sizes.feed_forward};
    model_.ties_output = fields.flag("tie_word_embeddings");
    model_.info.family = family.has_marian_tokenizer() ? "" : family.type;
    if (family.is_t5()) {
      read_t5_lineage(sizes);
    } else {
      read_bart_lineage(sizes);
    }
    if (fields.has("quantization_config")) refuse("quantized weights", "quantization_config", "is set");
    if (!problems_.empty()) return;
    for (const Evidence& size : model::impossible_sizes(sizes)) {
      const char* key = size.origin == "heads"       ? "encoder_attention_heads"
                        : size.origin == "head_size" ? "d_kv"
                                                     : "relative_attention_num_buckets";
      problems_.push_back({std::string("config.json ") + key, size.fact});
    }
  }

  void read_bart_lineage(model::Architecture& sizes) {
    model::JsonFields fields = config();
    const bool is_marian = model_.family->type == "marian";
    model_.shares_embeddings = !is_marian || fields.flag("share_encoder_decoder_embeddings");
    if (!model_.shares_embeddings && fields.has("decoder_vocab_size"))
      sizes.target_vocab = fields.whole("decoder_vocab_size", {1, model::max_vocab});
    model_.feed_forward.decoder = fields.whole("decoder_ffn_dim", {1, model::max_feed_forward});
    sizes.feed_forward = std::max(sizes.feed_forward, model_.feed_forward.decoder);
    sizes.activation = activation_named(fields.text("activation_function"), "activation_function");
    if (fields.flag("scale_embedding")) sizes.embedding_scale = std::sqrt(static_cast<double>(sizes.width));
    if (is_marian && fields.has("normalize_before") && fields.flag("normalize_before"))
      refuse("Marian's norms placed first", "normalize_before", "is true");
    const std::int64_t decoder_heads = fields.whole("decoder_attention_heads", {1, model::max_width});
    if (problems_.empty() && decoder_heads != sizes.heads) {
      refuse("other heads in its decoder than in its encoder", "decoder_attention_heads",
             fmt::format("is {}, and encoder_attention_heads is {}", decoder_heads, sizes.heads));
    }
  }

  void read_t5_lineage(model::Architecture& sizes) {
    model::JsonFields fields = config();
    sizes.norm_epsilon = fields.number("layer_norm_epsilon", {1e-30, 1});
    const std::string block = fields.text("feed_forward_proj");
    sizes.gated = block.starts_with("gated-");
    const std::string activation = block == "gated-gelu" ? "gelu_new" : block.substr(block.find('-') + 1);
    sizes.activation = fields.has("dense_act_fn")
                           ? activation_named(fields.text("dense_act_fn"), "dense_act_fn")
                           : activation_named(activation, "feed_forward_proj");
    // Transformers 5 says of every T5 that it is tied, and keeps what that meant in a key of its own.
    const bool scales =
        fields.has("scale_decoder_outputs") ? fields.flag("scale_decoder_outputs") : model_.ties_output;
    if (scales && model_.family->type == "t5")
      sizes.output_scale = 1 / std::sqrt(static_cast<double>(sizes.width));

    if (!fields.has("task_specific_params")) return;
    model::JsonFields tasks = fields.section("task_specific_params");
    const std::regex translation("translation_([A-Za-z_-]{2,20})_to_([A-Za-z_-]{2,20})");
    for (const std::string& task : tasks.keys()) {
      std::smatch languages;
      if (std::regex_match(task, languages, translation) && tasks.section(task).has("prefix"))
        model_.prompts.push_back({languages[1], languages[2], tasks.section(task).text("prefix")});
    }
  }

  // bad_words_ids lists sequences. One of a single id is a ban; longer ones need a search that Verto lacks.
  TokenIds read_bad_words(Diagnostic& ignored) {
    const std::string key = "bad_words_ids";
    Json singles = {{key, Json::array()}};
    for (const Json& words : setting(key)) {
      if (words.is_array() && words.size() > 1) {
        if (ignored.evidence.empty()) ignored = ignored.at(origin_of(key), "bans sequences of several ids");
      } else {
        singles[key].push_back(words.is_array() && !words.empty() ? words.front() : words);
      }
    }
    return model::JsonFields(&singles, is_in_generation(key) ? "generation_config.json " : "config.json ",
                             problems_)
        .ids(key);
  }

  void read_generation() {
    model::Architecture& markers = model_.info.architecture;
    const auto whole = [&](const std::string& key, Range<std::int64_t> range) {
      return holder_of(key).whole(key, range);
    };
    markers.decoder_start =
        static_cast<TokenId>(whole("decoder_start_token_id", {0, markers.target_vocab - 1}));
    markers.target_end = static_cast<TokenId>(whole("eos_token_id", {0, markers.target_vocab - 1}));
    search::SearchOptions& search = model_.info.search;
    if (!setting("num_beams").is_null()) search.beam = whole("num_beams", {1, 256});
    if (!setting("length_penalty").is_null())
      search.length_penalty = holder_of("length_penalty").number("length_penalty", {0, 10});
    if (!setting("suppress_tokens").is_null())
      model_.suppressed_ids = holder_of("suppress_tokens").ids("suppress_tokens");

    Diagnostic ignored =
        Diagnostic::warning("generation-ignored",
                            "Verto's search does not follow some of the model's settings")
            .fixed_by("nothing need be done, but translations may differ from those of Transformers");
    markers.banned_ids = read_bad_words(ignored);
    const bool follows_first_id =
        model_.family->marking == Marking::codes || model_.family->marking == Marking::start;
    const Json idle = idle_generation_settings();
    for (const auto& [key, value] : idle.items()) {
      const Json given = setting(key);
      if (key == "forced_bos_token_id" && !given.is_null() && follows_first_id) {
        model_.forced_first_id = holder_of(key).id(key);
      } else if (!given.is_null() && given != value) {
        ignored = ignored.at(origin_of(key), given.is_primitive() ? "is " + dump_json(given) : "is set");
      }
    }
    if (!ignored.evidence.empty()) findings_.add(ignored);
  }

  const Repository& repository_;
  Findings& findings_;
  Json config_;
  Json generation_;
  std::vector<Evidence> problems_;
  StatedModel model_;
};

}  // namespace

StatedModel read_stated_model(const Repository& repository, Findings& findings) {
  return ConfigReader(repository, findings).read();
}

Diagnostic invalid_settings(const Repository& repository, std::vector<Evidence> fields) {
  Diagnostic problem =
      Diagnostic::error("invalid-model", "the model's settings hold values that cannot be used")
          .fixed_by("correct these fields, or " + std::string(download_remedy));
  for (Evidence& field : fields) field.origin = (repository.folder() / field.origin).string();
  problem.evidence = std::move(fields);
  return problem;
}

}  // namespace verto::convert::huggingface
