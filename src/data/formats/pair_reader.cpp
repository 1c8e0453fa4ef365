#include "data/formats/pair_reader.h"

#include <fmt/format.h>

#include <map>

#include "common/files.h"
#include "common/io/file_extension.h"
#include "common/io/line_reader.h"
#include "common/letter_case.h"
#include "data/formats/forms.h"
#include "data/formats/labels.h"
#include "verto/diagnostic.h"

namespace verto::data {
namespace {

CorpusFormat format_by_extension(const CorpusRequest& request) {
  static const std::map<std::string, CorpusFormat> formats{
      {".tsv", CorpusFormat::tsv},     {".tab", CorpusFormat::tsv},        {".txt", CorpusFormat::tsv},
      {".csv", CorpusFormat::csv},     {".jsonl", CorpusFormat::jsonl},    {".ndjson", CorpusFormat::jsonl},
      {".json", CorpusFormat::jsonl},  {".tmx", CorpusFormat::tmx},        {".xlf", CorpusFormat::xliff},
      {".xliff", CorpusFormat::xliff}, {".sdlxliff", CorpusFormat::xliff}, {".mqxliff", CorpusFormat::xliff},
      {".tbx", CorpusFormat::tbx},     {".po", CorpusFormat::po}};
  const InputFile exists(request.corpus.path);
  if (lower_case(request.corpus.path).ends_with(".xlsx")) return CorpusFormat::xlsx;
  const auto known = formats.find(content_extension(request.corpus.path));
  if (known != formats.end()) return known->second;
  throw Error(
      Diagnostic::error("unknown-format", fmt::format("cannot tell the form of {}", request.corpus.path))
          .at(request.origins.of(request.key("path")),
              "does not end in .tsv, .csv, .xlsx, .jsonl, .tmx, .xlf, .po or .tbx")
          .fixed_by(fmt::format(
              "set {} to tsv, csv, xlsx, jsonl, tmx, xliff, po or tbx; for one file a language, give "
              "source and target instead of path",
              request.key("format"))));
}

}  // namespace

CorpusNames corpus_names(const CorpusOptions& corpus, const DataOptions& data, const std::string& key,
                         const Origins& origins) {
  const bool has_own_encoding = !corpus.encoding.empty();
  return {.key = key,
          .source_file = corpus.path.empty() ? corpus.source : corpus.path,
          .target_file = corpus.path.empty() ? corpus.target : corpus.path,
          .encoding = has_own_encoding ? corpus.encoding : data.encoding,
          .encoding_origin = origins.of(has_own_encoding ? key + ".encoding" : "data.encoding")};
}

std::unique_ptr<PairReader> open_corpus(const CorpusOptions& corpus, const DataOptions& data,
                                        const std::string& key, const Origins& origins) {
  const CorpusRequest request{corpus, data.language_of(corpus, Side::source),
                              data.language_of(corpus, Side::target),
                              corpus_names(corpus, data, key, origins), origins};
  require_known_encoding(request.names.encoding, request.names.encoding_origin);
  if (corpus.path.empty()) return open_two_files(request);
  const CorpusFormat format = corpus.format ? *corpus.format : format_by_extension(request);
  if (format == CorpusFormat::jsonl) return open_json_lines(request);
  if (format == CorpusFormat::po) return open_catalogue(request);
  if (format == CorpusFormat::tmx || format == CorpusFormat::xliff || format == CorpusFormat::tbx)
    return open_units(request, format);
  return open_table(request, format);
}

}  // namespace verto::data
