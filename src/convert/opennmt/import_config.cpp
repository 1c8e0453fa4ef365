#include "convert/opennmt/import_config.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "common/text.h"
#include "convert/opennmt/commented_config.h"
#include "convert/opennmt/common_settings.h"
#include "convert/opennmt/eole.h"
#include "convert/opennmt/other_keys.h"
#include "convert/opennmt/toolkits.h"
#include "convert/opennmt/training_methods.h"
#include "pipeline/config/built_in.h"
#include "pipeline/config/keys.h"
#include "pipeline/config/yaml_text.h"

namespace verto::convert {
namespace {

using YamlDocuments = std::vector<std::shared_ptr<const pipeline::YamlNode>>;

pipeline::Toolkit toolkit_of(const OpenNmtImport& request, const YamlDocuments& documents) {
  std::optional<pipeline::Toolkit> toolkit;
  for (std::size_t index = 0; index < documents.size(); ++index) {
    const std::optional<pipeline::ToolkitSign> sign = pipeline::find_opennmt_sign(*documents[index]);
    const pipeline::YamlNode::Kind kind = documents[index]->kind;
    if (sign) toolkit = sign->toolkit;
    if (kind == pipeline::YamlNode::Kind::list || kind == pipeline::YamlNode::Kind::scalar ||
        (!toolkit && index + 1 == documents.size())) {
      throw Error(
          Diagnostic::error("not-opennmt-config", "this is not a config of OpenNMT-py or OpenNMT-tf")
              .at(request.files[index], "names no corpus by path_src or train_features_file")
              .fixed_by("give the YAML that onmt_train or onmt-main was given; a config with run_dir is "
                        "Verto's already"));
    }
    if (toolkit != pipeline::Toolkit::opennmt_py) continue;
    if (documents.size() == 1 && request.model_type.empty() && !request.auto_config) break;
    throw Error(
        Diagnostic::error("bad-argument", "several files, --model-type and --auto-config are for OpenNMT-tf")
            .at(request.files[index], "is a config of OpenNMT-py, which says everything itself")
            .fixed_by("give this file alone"));
  }
  return *toolkit;
}

void add_files(PeerConfig& peer, const OpenNmtImport& request, const YamlDocuments& documents) {
  for (std::size_t index = 0; index < documents.size(); ++index)
    peer.add(*documents[index], {request.files[index]});
}

void convert_py(Conversion& conversion, const OpenNmtImport& request, const YamlDocuments& documents) {
  PeerConfig& peer = conversion.peer();
  const std::shared_ptr<const pipeline::YamlNode> root = without_eole_sections(documents.front());
  peer.add_defaults(pipeline::built_in_yaml("opennmt/py-defaults.yaml"), "default");
  // A key that only 2.x has selects that version's defaults.
  static const std::set<std::string> old_names{"rnn_size",   "enc_rnn_size", "dec_rnn_size",
                                               "queue_size", "pool_factor",  "max_generator_batches"};
  if (std::ranges::any_of(pipeline::entries_of(*root), [](const pipeline::KeyAndValue& entry) {
        return old_names.contains(entry.first->text);
      }))
    peer.add_defaults("{src_seq_length: 200, tgt_seq_length: 200, length_penalty: none, alpha: 0}",
                      "default of 2.x");
  if (root != documents.front())
    peer.add_defaults("{enc_hid_size: 512, position_encoding: true}", "default of Eole");
  add_files(peer, request, {root});
  // A config written by -save_config holds its corpora as YAML within a string.
  if (PeerEntry* data = peer.find("data"); data != nullptr && !data->is_list) {
    const pipeline::YamlSource source{.name = data->place.to_line(), .has_lines = false};
    peer.add(*pipeline::parse_yaml(data->values.front(), source), source, "data");
    data->reason = "read as the keys below it";
  }
  convert_run_dir(conversion, "save_model", "model");
  convert_py_tokenizer(conversion);
  convert_py_model(conversion);
  convert_py_training(conversion);
  convert_py_methods(conversion);
  convert_py_data(conversion);
}

bool uses_auto_config(const OpenNmtImport& request, const YamlDocuments& documents, Findings& findings) {
  PeerConfig stated(pipeline::Toolkit::opennmt_tf);
  add_files(stated, request, documents);
  if (Conversion(stated, findings).flag("auto_config") || request.auto_config) return true;
  if (stated.find("params.optimizer") != nullptr) return false;
  findings.add(Diagnostic::warning("import-assumes", "taking it that onmt-main was given --auto_config")
                   .at(request.files.back(), "names no optimizer, so OpenNMT-tf could not train otherwise")
                   .fixed_by("pass --auto-config, or give every file that onmt-main was given"));
  return true;
}

void convert_tf(Conversion& conversion, const OpenNmtImport& request, const YamlDocuments& documents) {
  const bool is_assumed = request.model_type.empty();
  const TfModel model = tf_model_named(is_assumed ? "Transformer" : request.model_type);
  if (is_assumed) {
    conversion.findings().add(
        Diagnostic::warning("import-assumes", "taking the model to be the base Transformer")
            .at(request.files.back(), "cannot say, as OpenNMT-tf takes the model as a flag")
            .fixed_by("pass --model-type with the --model_type of onmt-main"));
  }
  PeerConfig& peer = conversion.peer();
  add_tf_defaults(peer, model, uses_auto_config(request, documents, conversion.findings()));
  peer.add_defaults(fmt::format("\"{}\": {}", tf_model_key, model.name), is_assumed ? "assumed" : "flag");
  add_files(peer, request, documents);
  conversion.flag("auto_config");  // for what it says of a quoted value
  convert_run_dir(conversion, "model_dir", "run");
  convert_tf_data(conversion, model);
  convert_tf_model(conversion, model);
  convert_tf_training(conversion);
  convert_tf_methods(conversion);
}

void report_entries(Diagnostic diagnostic, const std::vector<const PeerEntry*>& entries, Findings& findings) {
  constexpr std::size_t most_shown = 50;
  if (entries.empty()) return;
  for (std::size_t index = 0; index < std::min(entries.size(), most_shown); ++index) {
    diagnostic.evidence.push_back(
        {entries[index]->place.to_line() + ' ' + entries[index]->key, entries[index]->reason});
  }
  if (entries.size() > most_shown)
    diagnostic.evidence.push_back({"and more", "listed at the end of the config"});
  findings.add(diagnostic);
}

}  // namespace

std::string import_opennmt_config(const OpenNmtImport& request, Findings& findings) {
  YamlDocuments documents;
  for (const std::string& file : request.files) {
    findings.attempt([&] { documents.push_back(pipeline::read_yaml_file(file)); });
  }
  findings.throw_if_errors();
  PeerConfig peer(toolkit_of(request, documents));
  Conversion conversion(peer, findings);
  const bool is_py = peer.toolkit() == pipeline::Toolkit::opennmt_py;
  findings.attempt([&] { (is_py ? convert_py : convert_tf)(conversion, request, documents); });
  if (!findings.has_errors() && conversion.value_of(pipeline::corpus_section(0) + ".source").empty()) {
    findings.add(
        Diagnostic::error("missing-key", "the config names no training corpus")
            .at(request.files.back(), is_py ? "has none under data" : "has no data.train_features_file")
            .fixed_by(is_py ? "give the config of onmt_train" : "give every file that onmt-main was given"));
  }
  findings.throw_if_errors();
  explain_other_keys(peer);

  const auto differences = listed_entries(peer, true);
  const auto left_out = listed_entries(peer, false);
  report_entries(
      Diagnostic::warning("import-differs",
                          fmt::format("Verto cannot do just as {} does for {}", to_string(peer.toolkit()),
                                      format_count(std::ssize(differences), "key")))
          .fixed_by("look these over before you train; the new config lists them too"),
      differences, findings);
  report_entries(Diagnostic::note("import-left-out", fmt::format("not carried over: {}",
                                                                 format_count(std::ssize(left_out), "key"))),
                 left_out, findings);
  return commented_config(conversion, request.files);
}

}  // namespace verto::convert
