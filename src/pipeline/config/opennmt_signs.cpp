#include "pipeline/config/opennmt_signs.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/shell_word.h"
#include "verto/diagnostic.h"

namespace verto::pipeline {
namespace {

// The first entry of `node` under one of the names, or two nulls.
KeyAndValue entry_named(const YamlNode* node, std::initializer_list<std::string_view> names) {
  if (node == nullptr || node->kind != YamlNode::Kind::map) return {};
  for (const KeyAndValue& entry : entries_of(*node)) {
    if (std::ranges::count(names, entry.first->text) > 0) return entry;
  }
  return {};
}

const YamlNode* opennmt_py_corpus_key(const YamlNode* data) {
  if (data == nullptr || data->kind != YamlNode::Kind::map) return nullptr;
  for (const auto& [name, corpus] : entries_of(*data)) {
    if (const YamlNode* key = entry_named(corpus, {"path_src", "path_txt"}).first) return key;
  }
  return nullptr;
}

std::string path_argument(const std::filesystem::path& path) {
  return shell_word(path.string().starts_with('-') ? "./" + path.string() : path.string());
}

}  // namespace

std::string_view to_string(Toolkit toolkit) {
  return toolkit == Toolkit::opennmt_py ? "OpenNMT-py" : "OpenNMT-tf";
}

std::optional<ToolkitSign> find_opennmt_sign(const YamlNode& root) {
  if (entry_named(&root, {"run_dir"}).first != nullptr) return std::nullopt;
  const YamlNode* data = entry_named(&root, {"data"}).second;
  if (const YamlNode* key = opennmt_py_corpus_key(data)) return ToolkitSign{Toolkit::opennmt_py, key};
  if (entry_named(data, {"train"}).first != nullptr) return std::nullopt;

  for (const KeyAndValue& entry :
       {entry_named(data, {"train_features_file", "eval_features_file", "source_vocabulary"}),
        entry_named(&root, {"model_dir", "auto_config", "params", "eval", "infer"}),
        entry_named(entry_named(&root, {"train"}).second, {"effective_batch_size", "batch_type"})}) {
    if (entry.first != nullptr) return ToolkitSign{Toolkit::opennmt_tf, entry.first};
  }
  const YamlNode* key = entry_named(&root, {"save_data", "src_vocab", "save_model", "encoder_type"}).first;
  return key == nullptr ? std::nullopt : std::optional(ToolkitSign{Toolkit::opennmt_py, key});
}

void refuse_opennmt_config(const YamlNode& root, const std::filesystem::path& path) {
  const std::optional<ToolkitSign> sign = find_opennmt_sign(root);
  if (!sign) return;
  const bool is_tf = sign->toolkit == Toolkit::opennmt_tf;
  // A pipe has no folder to write beside.
  const bool is_pipe = path.string().starts_with("/dev/");
  const auto output = is_pipe ? "verto.yaml" : std::filesystem::path(path).replace_extension(".verto.yaml");
  throw Error(
      Diagnostic::error("opennmt-config",
                        fmt::format("this is a config of {}, not of Verto", to_string(sign->toolkit)))
          .at(YamlSource{path.string()}.place(*sign->key).to_column(), "has the key " + sign->key->text)
          .fixed_by(fmt::format("convert it{}: verto import --from opennmt-config {}{} -o {}",
                                is_tf ? ", with the files and the model type that onmt-main was given" : "",
                                path_argument(path), is_tf ? " --model-type Transformer" : "",
                                path_argument(output))));
}

}  // namespace verto::pipeline
