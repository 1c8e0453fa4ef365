#include "translate/documents/document.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <filesystem>
#include <map>
#include <set>
#include "common/io/file_extension.h"
#include "common/letter_case.h"
#include "common/text.h"
#include "translate/documents/splicer.h"
#include "verto/diagnostic.h"

namespace verto::translate {

namespace {

void read_lines(Splicer& splicer) {
  const std::string_view text = splicer.text();
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const Span line{start, end > start && text[end - 1] == '\r' ? end - 1 : end};
    splicer.translate(line, {{.text = std::string(line.of(text))}},
                      [](std::string_view part) { return std::string(part); });
    start = end + 1;
  }
}

}  // namespace

Choices<InputFormat> input_format_choices() {
  using enum InputFormat;
  return {{"auto", automatic}, {"text", text}, {"jsonl", jsonl},       {"csv", csv},
          {"tsv", tsv},        {"po", po},     {"xliff", xliff},       {"srt", srt},
          {"vtt", vtt},        {"html", html}, {"markdown", markdown}, {"docx", docx}};
}

InputFormat input_format_of(const std::string& path) {
  using enum InputFormat;
  static const std::map<std::string, InputFormat> formats{
      {".jsonl", jsonl},    {".ndjson", jsonl},  {".csv", csv},
      {".tsv", tsv},        {".tab", tsv},       {".po", po},
      {".pot", po},         {".xlf", xliff},     {".xliff", xliff},
      {".sdlxliff", xliff}, {".mqxliff", xliff}, {".srt", srt},
      {".vtt", vtt},        {".html", html},     {".htm", html},
      {".xhtml", html},     {".md", markdown},   {".markdown", markdown},
      {".docx", docx}};
  constexpr const char* as_docx = "save it as DOCX";
  constexpr const char* as_csv = "save it as CSV in UTF-8, and choose a column with --column";
  constexpr const char* as_xliff =
      "convert it to XLIFF or PO or, to translate each line as it stands, add --input-format text";
  static const std::map<std::string, const char*> refused{
      {".pdf", "translate the document that it was made from, as DOCX or HTML"},
      {".doc", as_docx},
      {".odt", as_docx},
      {".rtf", as_docx},
      {".xlsx", as_csv},
      {".xls", as_csv},
      {".ods", as_csv},
      {".pptx", "convert it to XLIFF"},
      {".ppt", "convert it to XLIFF"},
      {".odp", "convert it to XLIFF"},
      {".epub", "unpack it, and translate its HTML files"},
      {".mo", "turn it into PO with msgunfmt"},
      {".json", "give it as JSON Lines, with --input-format jsonl, or convert it to XLIFF or PO"},
      {".xml", as_xliff},
      {".tmx", as_xliff},
      {".yaml", as_xliff},
      {".yml", as_xliff},
      {".resx", as_xliff},
      {".properties", as_xliff},
      {".strings", as_xliff},
      {".tex", as_xliff},
      {".rst", as_xliff},
      {".ass", as_xliff},
      {".ssa", as_xliff}};
  if (path == "-") return text;
  std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (!formats.contains(extension) && !refused.contains(extension)) extension = content_extension(path);
  if (const auto advice = refused.find(extension); advice != refused.end()) {
    throw Error(Diagnostic::error("unsupported-format", fmt::format("Verto cannot translate {} files",
                                                                    upper_case(extension.substr(1), "")))
                    .at(path, "ends in " + extension)
                    .fixed_by(advice->second));
  }
  const auto format = formats.find(extension);
  return format == formats.end() ? text : format->second;
}

InputFormat input_format_of(const std::string& path, const std::string& name) {
  if (name.empty() || name == "auto") return input_format_of(path);
  for (const auto& [known, format] : input_format_choices()) {
    if (known == name) return format;
  }
  throw Error(
      Diagnostic::error("bad-value", "there is no input format " + quote(name))
          .fixed_by(fmt::format("give one of {}", fmt::join(names_of(input_format_choices()), ", "))));
}

Document read_document(const DocumentRequest& request) {
  using enum InputFormat;
  const InputFormat format = request.format;
  if (format == docx) return read_docx(request);
  const Declaration declaration = format == po      ? Declaration::po
                                  : format == xliff ? Declaration::xml
                                  : format == html  ? Declaration::html
                                                    : Declaration::none;
  const std::string form =
      format == markdown ? "Markdown" : upper_case(name_of(format, input_format_choices()), "");

  Document document{.size_limit = request.size_limit};
  const auto splicer =
      std::make_shared<Splicer>(decode_whole_text(request.bytes ? WholeBytes{request.path, *request.bytes}
                                                                : read_whole_bytes(request.path),
                                                  declaration, request.encoding, "--encoding"),
                                form, document);
  document.name = splicer->file().name;
  document.write = [splicer](const Translated& translated) { return splicer->write_file(translated); };
  if (format == text) read_lines(*splicer);
  if (format == html) read_html(*splicer, {0, splicer->text().size()});
  if (format == markdown) read_markdown(*splicer);
  if (format == srt || format == vtt) read_subtitles(*splicer, format == vtt);
  if (format == po) read_catalogue(*splicer);
  if (format == xliff) read_xliff(*splicer);
  if (format == csv || format == tsv) read_table(*splicer, format == tsv, request.column);
  if (format == jsonl) read_records(*splicer, request.column);
  return document;
}

Document read_document(std::string bytes, const std::string& name, const InputOptions& read_as) {
  return read_document({name, input_format_of(name, read_as.format), read_as.encoding, read_as.column,
                        std::move(bytes), read_as.size_limit});
}

}  // namespace verto::translate
