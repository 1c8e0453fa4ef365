#include "convert/huggingface/stated_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/text.h"
#include "model/json_fields.h"
#include "model/limits.h"
#include "model/model_json.h"

namespace verto::convert::huggingface {
namespace {

// What MarianConfig and PegasusConfig take for a key that is left out. Older releases saved only the others.
Json config_defaults(bool is_marian) {
  return {{"vocab_size", is_marian ? 58101 : 50265},
          {"decoder_start_token_id", is_marian ? 58100 : 0},
          {"eos_token_id", is_marian ? 0 : 1},
          {"d_model", 1024},
          {"encoder_layers", 12},
          {"decoder_layers", 12},
          {"encoder_ffn_dim", 4096},
          {"decoder_ffn_dim", 4096},
          {"encoder_attention_heads", 16},
          {"decoder_attention_heads", 16},
          {"activation_function", "gelu"},
          {"scale_embedding", false},
          {"normalize_before", !is_marian},
          {"share_encoder_decoder_embeddings", true},
          {"tie_word_embeddings", true}};
}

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
    const bool is_marian = read_type() == "marian";
    const Json defaults = config_defaults(is_marian);
    for (const auto& [key, value] : defaults.items()) {
      if (config_[key].is_null()) config_[key] = value;
    }
    for (Json* file : {&config_, &generation_}) {
      Json& end = (*file)["eos_token_id"];
      if (end.is_array() && end.size() == 1) end = Json(end.front());
    }
    read_own_facts();
    read_architecture(is_marian);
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

  std::string read_type() {
    Json type = config_["model_type"];
    if (type.is_null() && config_["architectures"] == Json::array({"MarianMTModel"})) type = "marian";
    const bool is_our_pegasus = type == "pegasus" && repository_.lists("source.spm");
    if (type == "marian" || is_our_pegasus) return type.get<std::string>();
    const std::string name = type.is_string() ? quote(type.get<std::string>()) : "not stated";
    throw Error(
        Diagnostic::error("cannot-import", "Verto imports Marian models, and this one's type is " + name)
            .at(origin_of("model_type"),
                "is " + name +
                    (type == "pegasus" ? ", without the source.spm of a model that Verto exported" : ""))
            .fixed_by("give a Marian model, such as one of Helsinki-NLP's opus-mt, or a folder that verto "
                      "export wrote"));
  }

  void read_own_facts() {
    if (!config().has("verto")) return;
    model::JsonFields own = config().section("verto");
    model_.info = model::read_model_info(own);
    model_.source_identity = own.text("source_tokenizer");
    model_.target_identity = own.text("target_tokenizer");
  }

  model::Activation read_activation() {
    const std::string name = config().text("activation_function");
    if (name == "swish" || name == "silu") return model::Activation::swish;
    if (name == "gelu" || name == "gelu_python") return model::Activation::gelu;
    if (name != "relu")
      refuse("the activation " + quote(name), "activation_function", "is not relu, gelu, swish or silu");
    return model::Activation::relu;
  }

  void read_architecture(bool is_marian) {
    model::JsonFields fields = config();
    model_.shares_embeddings = !is_marian || fields.flag("share_encoder_decoder_embeddings");
    model_.ties_output = fields.flag("tie_word_embeddings");
    model_.feed_forward = {fields.whole("encoder_ffn_dim", {1, model::max_feed_forward}),
                           fields.whole("decoder_ffn_dim", {1, model::max_feed_forward})};
    model::Architecture& sizes = model_.info.architecture;
    sizes = {.encoder_layers = fields.whole("encoder_layers", {1, model::max_layers}),
             .decoder_layers = fields.whole("decoder_layers", {1, model::max_layers}),
             .width = fields.whole("d_model", {1, model::max_width}),
             .heads = fields.whole("encoder_attention_heads", {1, model::max_width}),
             .feed_forward = std::max(model_.feed_forward.encoder, model_.feed_forward.decoder),
             .source_vocab = fields.whole("vocab_size", {1, model::max_vocab}),
             .norm = is_marian ? model::NormPlacement::post : model::NormPlacement::pre,
             .activation = read_activation()};
    sizes.target_vocab = !model_.shares_embeddings && fields.has("decoder_vocab_size")
                             ? fields.whole("decoder_vocab_size", {1, model::max_vocab})
                             : sizes.source_vocab;
    if (fields.flag("scale_embedding")) sizes.embedding_scale = std::sqrt(static_cast<double>(sizes.width));
    if (is_marian && fields.flag("normalize_before"))
      refuse("Marian's norms placed first", "normalize_before", "is true");
    const std::int64_t decoder_heads = fields.whole("decoder_attention_heads", {1, model::max_width});
    if (!problems_.empty()) return;
    if (decoder_heads != sizes.heads) {
      refuse("other heads in its decoder than in its encoder", "decoder_attention_heads",
             fmt::format("is {}, and encoder_attention_heads is {}", decoder_heads, sizes.heads));
    } else if (sizes.width % sizes.heads != 0) {
      problems_.push_back(
          {"config.json encoder_attention_heads",
           fmt::format("is {}, which does not divide d_model, {}", sizes.heads, sizes.width)});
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
    const Json idle = idle_generation_settings();
    for (const auto& [key, value] : idle.items()) {
      const Json given = setting(key);
      if (!given.is_null() && given != value)
        ignored = ignored.at(origin_of(key), given.is_primitive() ? "is " + dump_json(given) : "is set");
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
