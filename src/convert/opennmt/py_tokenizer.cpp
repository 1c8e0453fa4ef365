#include <algorithm>

#include "convert/opennmt/common_settings.h"
#include "convert/opennmt/toolkits.h"

namespace verto::convert {
namespace {

// How one side is cut into subwords, and the keys that say so.
struct PySubwords {
  std::string kind;  // "sentencepiece", "bpe" or "none"
  PeerKeys from;
};

PySubwords py_subwords(Conversion& conversion, const std::string& side) {
  for (const char* kind : {"sentencepiece", "bpe"}) {
    if (PeerKeys lists = py_lists_with(conversion, kind); !lists.empty()) return {kind, std::move(lists)};
  }
  const std::string type_key = side + "_subword_type";
  const std::string type = conversion.choice(type_key, {"none", "sentencepiece", "bpe"});
  const PeerKeys from = all_keys({py_lists_with(conversion, "onmt_tokenize"), {type_key}});
  // A model without a transform goes with text that was encoded beforehand, which Verto accepts too.
  const bool has_model = conversion.text(side + "_subword_model").ends_with(".model");
  return {type == "none" && from.size() == 1 && has_model ? "sentencepiece" : type, from};
}

// Returns whether the side has a model of the user's.
bool convert_py_side(Conversion& conversion, const std::string& side, const std::string& key) {
  const auto [kind, from] = py_subwords(conversion, side);
  const std::string model_key = side + "_subword_model";
  const std::string model = conversion.text(model_key);
  if (kind == "sentencepiece" && !model.empty()) {
    conversion.set(key, model, all_keys({{model_key}, from}));
    return true;
  }
  if (kind == "bpe") {
    conversion.append("tokenizer.type", "bpe", from);
    conversion.differ(model_key, "Verto cannot read BPE codes, and learns a SentencePiece BPE model instead");
  } else {
    conversion.differ(
        conversion.peer().find(side + "_vocab") != nullptr ? side + "_vocab" : side + "_subword_type",
        "no SentencePiece model is named, so Verto learns its own pieces; give it raw text");
  }
  return false;
}

// OpenNMT-py's sizes are 32,768 or 50,000 unless stated, but only as limits that a vocabulary need not reach.
void convert_py_vocab_size(Conversion& conversion, const PeerKeys& keys) {
  std::vector<double> sizes;
  for (const std::string& key : keys) {
    if (const auto size = conversion.number(key); size > 0) sizes.push_back(*size);
  }
  if (sizes.empty()) return;
  const auto [least, most] = std::ranges::minmax(sizes);
  conversion.set("tokenizer.vocab_size", most, keys,
                 "An exact size, where OpenNMT's is a limit. Without it, Verto fits one to the corpus.");
  if (least == most) return;
  for (const std::string& key : keys) conversion.differ(key, "one size serves both sides: the larger");
}

}  // namespace

void convert_py_tokenizer(Conversion& conversion) {
  const bool is_shared = conversion.flag("share_vocab");
  conversion.set("tokenizer.joint", is_shared ? "true" : "false", {"share_vocab"});
  PeerKeys size_keys;
  if (!convert_py_side(conversion, "src", "tokenizer.source_model")) size_keys.emplace_back("src_vocab_size");
  if (!is_shared) {
    if (!convert_py_side(conversion, "tgt", "tokenizer.target_model"))
      size_keys.emplace_back("tgt_vocab_size");
  } else if (const std::string model = conversion.value_of("tokenizer.source_model"); !model.empty()) {
    const std::string named = conversion.text("tgt_subword_model");
    conversion.set("tokenizer.target_model", model, {named == model ? "tgt_subword_model" : "share_vocab"});
    if (named != model) {
      conversion.differ("tgt_subword_model", "with share_vocab, OpenNMT-py too uses only the source's model");
    }
  } else {
    size_keys.emplace_back("tgt_vocab_size");
  }
  convert_py_vocab_size(conversion, size_keys);
}

}  // namespace verto::convert
