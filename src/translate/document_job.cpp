#include "translate/document_job.h"

#include <fmt/format.h>
#include <algorithm>
#include "common/callbacks.h"
#include "common/language.h"
#include "common/text.h"
#include "translate/jobs.h"

namespace verto::translate {
namespace {

void take_languages(const Document& document, const model::ModelInfo& info, TranslateOptions& options) {
  const auto take = [&](std::string& chosen, const std::string& stated, std::string_view side) {
    if (language_name(stated).empty()) return;
    if (chosen.empty()) chosen = stated;
    if (language_name(chosen).empty() || short_language_code(chosen) == short_language_code(stated)) return;
    throw Error(
        Diagnostic::error("unknown-language", fmt::format("the document has another {} language", side))
            .at(document.name, "says " + quote(stated))
            .at(fmt::format("--{}-language", side), "is " + quote(chosen))
            .fixed_by("leave out the flag, or correct the document"));
  };
  const model::Direction origins{options.source_language.empty() && !document.source_language.empty()
                                     ? document.name + " source language"
                                     : "--source-language",
                                 options.target_language.empty() && !document.target_language.empty()
                                     ? document.name + " target language"
                                     : "--target-language",
                                 "--tag"};
  take(options.source_language, document.source_language, "source");
  take(options.target_language, document.target_language, "target");
  model::settle_direction(info, {options.source_language, options.target_language, options.tag}, origins);
}

}  // namespace

TranslatedDocument translate_document(const TextTranslator& translator, const Document& document,
                                      TranslateOptions options) {
  take_languages(document, translator.info(), options);
  if (options.on_diagnostic) std::ranges::for_each(document.notes, options.on_diagnostic);
  TranslationJob job(translator, options, document.name);
  const ProgressSink on_progress = progress_sink_of(options);
  const std::vector<Passage>& passages = document.passages;
  std::vector<RichText> runs(passages.size());
  // A trial with the source itself, so that what writing would refuse costs no translation.
  std::ranges::transform(passages, runs.begin(), &Passage::text);
  const Translated translated{passages, runs, job.info().target_language};
  document.write(translated);

  TranslatedDocument result;
  constexpr std::size_t window = 1024;
  for (std::size_t first = 0; first < passages.size(); first += window) {
    const std::span<const Passage> some =
        std::span(passages).subspan(first, std::min(window, passages.size() - first));
    const search::ShareDone show = [&](double share) {
      const double done = static_cast<double>(first) + (share * static_cast<double>(some.size()));
      on_progress({"translate", done / static_cast<double>(passages.size()),
                   format_count(std::ssize(passages), "passage")});
    };
    show(0);
    for (TranslatedLine& line : job.translate(some, show)) {
      const std::size_t index = result.passages.size();
      runs[index] = std::move(line.runs);
      result.passages.push_back(
          {passages[index].line, spelling_of(passages[index].text), std::move(line.translation)});
    }
  }
  result.bytes = document.write(translated);
  result.is_sound = job.finish();
  return result;
}

}  // namespace verto::translate
