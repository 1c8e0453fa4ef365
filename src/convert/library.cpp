// What verto/convert.h declares.

#include "common/callbacks.h"
#include "common/safe_write.h"
#include "common/shell_word.h"
#include "common/text.h"
#include "convert/ctranslate2/export.h"
#include "convert/huggingface/export.h"
#include "convert/huggingface/import.h"
#include "convert/int8_export.h"
#include "model/destination.h"
#include "model/find_model.h"
#include "translate/loaded_model.h"
#include "verto/convert.h"

namespace verto {
namespace {

std::string language_flags(const model::ModelInfo& info) {
  const model::Direction example = model::example_direction(info);
  return (example.source_language == info.source_language
              ? ""
              : " --source-language " + shell_word(example.source_language)) +
         (example.target_language == info.target_language
              ? ""
              : " --target-language " + shell_word(example.target_language));
}

}  // namespace

std::string import_model(const ImportRequest& request) {
  CallbackReporter reporter(request.on_diagnostic, request.on_progress);
  const std::string output = request.output;
  model::require_unused_folder(output, "--output");
  Findings findings;
  const convert::ImportedModel model = convert::import_huggingface(
      {request.path, request.adapter, {request.keep_pieces_of, request.add_languages}}, findings);
  for (const Diagnostic& found : findings.all()) reporter.report(found);
  const model::ModelInfo& info = model.description.info;
  const std::int64_t parameters = model::TensorTable(info.architecture).parameters;

  StagedFolder staged(output);
  double written = 0;
  model::write_model(
      staged.path(), info, model.description.tokenizers, model.weights.tensors,
      [&](const model::TensorSink& sink) {
        model.weights.stream([&](model::TensorSlot slot, std::size_t first, std::span<const float> values) {
          reporter.progress({"importing", std::min(written / static_cast<double>(parameters), 1.0), ""});
          sink(slot, first, values);
          written += static_cast<double>(values.size());
        });
      });
  translate::store_alignment_heads(staged.path());
  model::require_unused_folder(output, "--output");  // something may have been put there meanwhile
  staged.commit();
  return printable("wrote " + output + ", a model of " + format_count(parameters, "parameter") + " and " +
                   format_count(info.architecture.target_vocab, "piece") +
                   (info.added_pieces == 0 ? "" : ", " + format_count(info.added_pieces) + " of them new") +
                   (info.tags.empty() ? "" : ", with " + format_count(std::ssize(info.tags), "tag")) +
                   "; next: verto translate --model " + shell_word(output) + language_flags(info));
}

std::string export_model(const ExportRequest& request) {
  model::require_unused_folder(request.output, "--output");
  const std::filesystem::path folder = model::find_model_folder(request.model);
  StagedFolder staged(request.output);
  std::string usage;
  if (request.format == ExportRequest::Format::int8) {
    convert::export_int8(staged.path(), folder);
    usage = "Use it like any model: verto translate --model " + shell_word(request.output.string());
  } else if (request.format == ExportRequest::Format::ctranslate2) {
    model::Model model = model::load_model(folder);
    convert::export_ctranslate2(staged.path(), model);
    usage = convert::ctranslate2_usage(request.output, model.description);
  } else {
    usage = convert::export_huggingface(staged.path(), model::load_model(folder), request.output);
  }
  model::require_unused_folder(request.output, "--output");
  staged.commit();
  return usage;
}

}  // namespace verto
