#include <algorithm>

#include "convert/opennmt/common_settings.h"
#include "convert/opennmt/toolkits.h"

namespace verto::convert {
namespace {

// The first of the keys that is stated and above 0, or else the last.
std::string py_key_in_force(Conversion& conversion, const PeerKeys& keys) {
  const auto found = std::ranges::find_if(
      keys, [&](const std::string& key) { return conversion.is_stated(key) && conversion.number(key) > 0; });
  return found == keys.end() ? keys.back() : *found;
}

void convert_py_width(Conversion& conversion) {
  const std::string key =
      py_key_in_force(conversion, {"hidden_size", "rnn_size", "enc_rnn_size", "enc_hid_size"});
  const double width = conversion.number(key).value_or(0);
  PeerKeys from{key};
  for (const PeerKeys& keys :
       std::vector<PeerKeys>{{"hidden_size", "rnn_size", "dec_rnn_size", "dec_hid_size"},
                             {"word_vec_size", "src_word_vec_size"},
                             {"word_vec_size", "tgt_word_vec_size"}}) {
    const std::string other = py_key_in_force(conversion, keys);
    if (!conversion.is_stated(other)) continue;
    if (conversion.number(other) == width) {
      from.push_back(other);
    } else {
      conversion.differ(other, "embeddings, encoder and decoder all have model.width");
    }
  }
  conversion.set("model.width", width, from);
}

void convert_py_activation(Conversion& conversion) {
  const std::string key = "pos_ffn_activation_fn";
  const std::string name = conversion.choice(key, {"relu", "gelu", "silu", "gated-gelu"});
  conversion.set("model.activation", name == "silu" ? "swish" : name == "gated-gelu" ? "gelu" : name, {key});
  if (name == "silu" || name == "gated-gelu")
    conversion.differ(key, "Verto's feed-forward blocks have no gate");
}

void convert_py_dropout(Conversion& conversion) {
  if (const auto rate = py_lasting_value(conversion, "dropout", "dropout_steps")) {
    conversion.set("model.dropout", *rate, {"dropout"});
    conversion.set("model.activation_dropout", *rate, {"dropout"});
  }
  if (const auto rate = py_lasting_value(conversion, "attention_dropout", "dropout_steps")) {
    conversion.set("model.attention_dropout", *rate, {"attention_dropout"});
  }
}

void convert_py_tying(Conversion& conversion) {
  const bool shares_sides = conversion.flag("share_embeddings");
  const bool shares_output = conversion.flag("share_decoder_embeddings");
  convert_tying(conversion,
                shares_sides    ? "all"
                : shares_output ? "target"
                                : "none",
                {"share_embeddings", "share_decoder_embeddings"});
  if (shares_sides && !shares_output) {
    conversion.differ("share_decoder_embeddings", "the output layer shares the embeddings' matrix too");
  }
}

}  // namespace

void convert_py_model(Conversion& conversion) {
  bool is_transformer = true;
  for (const char* key : {"encoder_type", "decoder_type"}) {
    const std::string type =
        conversion.choice(key, {"transformer", "transformer_lm", "rnn", "brnn", "ggnn", "mean", "cnn"});
    if (type == "transformer") continue;
    conversion.differ(key,
                      "Verto trains Transformers only, so the model is its default one; see model.preset");
    is_transformer = false;
  }
  if (!is_transformer) return;
  conversion.copy("model.encoder_layers", py_key_in_force(conversion, {"layers", "enc_layers"}));
  conversion.copy("model.decoder_layers", py_key_in_force(conversion, {"layers", "dec_layers"}));
  convert_py_width(conversion);
  conversion.copy("model.heads", "heads");
  conversion.copy("model.feed_forward", "transformer_ff");
  conversion.set("model.norm", "pre", {"encoder_type", "decoder_type"});
  convert_py_activation(conversion);
  convert_py_dropout(conversion);
  convert_py_tying(conversion);
  if (!conversion.flag("position_encoding")) {
    conversion.differ("position_encoding", "Verto always adds sinusoidal positions");
  }
}

}  // namespace verto::convert
