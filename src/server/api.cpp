#include "server/api.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <future>
#include <set>
#include "server/access.h"

namespace verto::server {
namespace {

const std::vector<std::string>& file_extensions() {
  static const std::vector<std::string> extensions{
      ".txt",      ".html",    ".htm", ".xhtml", ".md",  ".markdown", ".docx", ".xlf", ".xliff",
      ".sdlxliff", ".mqxliff", ".po",  ".pot",   ".srt", ".vtt",      ".csv",  ".tsv", ".jsonl"};
  return extensions;
}

// A text is UTF-8 already, whatever a <meta> in it says.
InputOptions as_html() {
  return {.format = "html", .encoding = "utf-8"};
}

Json detection_record(const DetectedLanguage& detected) {
  return {{"confidence", std::round(100 * detected.confidence)}, {"language", detected.language.tag}};
}

Json flagged_records(const Translation& translation) {
  Json records = Json::array();
  for (const FlaggedSentence& sentence : translation.flagged_sentences)
    records.push_back({{"begin", sentence.begin}, {"end", sentence.end}, {"flags", sentence.flags}});
  return records;
}

Json passage_records(const std::vector<TranslatedPassage>& passages) {
  Json records = Json::array();
  for (const TranslatedPassage& passage : passages)
    records.push_back({{"line", passage.line},
                       {"translatedText", passage.translation.text},
                       {"flaggedSentences", flagged_records(passage.translation)}});
  return records;
}

Json distinct_alternatives(const Translation& translation) {
  std::set<std::string> seen{translation.text};
  Json texts = Json::array();
  for (const Alternative& alternative : translation.alternatives) {
    if (seen.insert(alternative.text).second) texts.push_back(alternative.text);
  }
  return texts;
}

// A client cannot tell a line that was skipped from one that was translated, so that refuses the request.
TranslateOptions options_of(const Parameters& parameters, const std::function<bool()>& should_stop) {
  return {.allow = {"pretokenized", "unfamiliar-input"},
          .on_diagnostic =
              [](const Diagnostic& found) {
                if (found.severity == Severity::error) throw Error(found);
              },
          .terms = parameters.pairs("glossary"),
          .keep_line_breaks = true,
          .should_stop = should_stop};
}

bool is_automatic(const std::string& source) {
  return ascii_lower_case(source) == "auto";
}

}  // namespace

void Api::require_short(const std::string& text, const Parameters& parameters) const {
  const std::int64_t limit = parameters.is_query() ? options_.query_char_limit() : options_.char_limit;
  const std::int64_t characters = count_characters(text);
  if (characters > limit)
    throw Refusal(400,
                  fmt::format("Invalid request: request ({}) exceeds text limit ({})", characters, limit));
}

void Api::count(const Translation& translation) const {
  ++metrics_.texts;
  metrics_.flagged_texts += translation.flags.empty() ? 0 : 1;
  metrics_.target_pieces += translation.piece_count;
}

std::vector<Api::Answer> Api::translate_texts(const std::vector<std::string>& texts, bool is_html,
                                              const std::string& source, const std::string& target,
                                              TranslateOptions options) const {
  const Translator* translator = models_.direct(source, target, options);
  std::vector<Answer> answers(texts.size());
  if (translator != nullptr && !is_html) {
    auto answer = answers.begin();
    for (Translation& translation : translator->translate(texts, options))
      count((answer++)->translation = std::move(translation));
  }
  // Documents share batches when they are asked for at once.
  constexpr std::size_t at_once = 16;
  for (std::size_t first = 0; translator != nullptr && is_html && first < texts.size(); first += at_once) {
    std::vector<std::future<TranslatedDocument>> documents(std::min(at_once, texts.size() - first));
    for (std::size_t index = 0; index < documents.size(); ++index) {
      documents[index] = std::async(index == 0 ? std::launch::deferred : std::launch::async, [&, index] {
        return translator->translate_document(texts[first + index], "q", as_html(), options);
      });
    }
    for (std::size_t index = 0; index < documents.size(); ++index) {
      TranslatedDocument document = documents[index].get();
      for (const TranslatedPassage& passage : document.passages) count(passage.translation);
      answers[first + index] = {{.text = std::move(document.bytes)}, std::move(document.passages)};
    }
  }
  for (std::size_t index = 0; index < texts.size(); ++index) {
    if (answers[index].translation.text.empty()) answers[index].translation.text = texts[index];
  }
  return answers;
}

Json Api::translate(const Parameters& parameters, const std::function<bool()>& should_stop) const {
  std::vector<std::string> texts = parameters.texts("q");
  const std::string wanted_source = parameters.required_text("source");
  const bool detects = is_automatic(wanted_source);
  const std::string source = detects ? "" : models_.find_source(wanted_source);
  const std::string target = models_.find_target(parameters.required_text("target"));
  const std::string format = parameters.text("format");
  const bool is_html = format == "html";
  if (!is_html && !format.empty() && format != "text")
    throw Refusal(400, format.substr(0, 40) + " format is not supported");
  const int alternatives = parameters.digit("alternatives");
  const bool reviews = parameters.flag("review");
  TranslateOptions options = options_of(parameters, should_stop);
  if (alternatives > 0 && !is_html) options.n_best = alternatives + 1;

  std::vector<DetectedLanguage> detected(texts.size(), {{.tag = source}});
  std::map<std::string, std::vector<std::string>> by_source;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    std::string& text = texts[index];
    require_short(text, parameters);
    std::ranges::replace(text, '\0', ' ');
    if (detects) {
      if (should_stop()) throw Refusal(499, "The client has left");
      const LanguageDetector& detector = models_.detector();
      detected[index] = models_.choose_source(
          is_html ? detector.detect_document(text, "q", as_html()) : detector.detect(text), target);
    }
    by_source[detected[index].language.tag].push_back(std::move(text));
  }
  std::map<std::string, std::vector<Answer>> translated;
  for (const auto& [language, some] : by_source)
    translated[language] = translate_texts(some, is_html, language, target, options);

  Json answer;
  std::map<std::string, std::size_t> taken;
  const auto put = [&, is_list = parameters.is_list("q")](const char* field, Json value) {
    (is_list ? answer[field].emplace_back() : answer[field]) = std::move(value);
  };
  for (const DetectedLanguage& found : detected) {
    const auto& [translation, passages] = translated[found.language.tag][taken[found.language.tag]++];
    put("translatedText", translation.text);
    if (detects) put("detectedLanguage", detection_record(found));
    if (alternatives > 0) put("alternatives", distinct_alternatives(translation));
    if (reviews && is_html) put("passages", passage_records(passages));
    if (reviews && !is_html) put("flaggedSentences", flagged_records(translation));
  }
  return answer;
}

Json Api::translate_file(Parameters parameters, const std::string& base_url,
                         const std::function<bool()>& should_stop) const {
  if (!parameters.file) throw Refusal(400, "Invalid request: missing file parameter");
  std::string& bytes = parameters.file->bytes;
  const std::filesystem::path given =
      parameters.file->name.substr(std::max<std::size_t>(parameters.file->name.size(), 200) - 200);
  const std::string extension = given.has_extension() ? ascii_lower_case(given.extension()) : ".txt";
  if (std::ranges::count(file_extensions(), extension) == 0)
    throw Refusal(400, "Invalid request: file format not supported");
  const std::string name = given.stem().string() + extension;
  const InputOptions read_as{.column = parameters.text("column"),
                             .encoding = parameters.text("encoding"),
                             .size_limit = 4 * options_.max_body_bytes()};
  const bool has_lone_returns =
      bytes.find('\r') != std::string::npos && bytes.find('\n') == std::string::npos;
  if (!given.has_extension() &&
      (!is_utf8(bytes) || bytes.find('\0') != std::string::npos || has_lone_returns))
    throw Refusal(409, "The file has no extension, and is not plain text in UTF-8; name it for its format");

  const std::string wanted_source = parameters.required_text("source");
  const std::string target = models_.find_target(parameters.required_text("target"));
  const bool reviews = parameters.flag("review");
  const std::string source =
      is_automatic(wanted_source)
          ? models_.choose_source(models_.detector().detect_document(bytes, name, read_as), target)
                .language.tag
          : models_.find_source(wanted_source);
  TranslateOptions options = options_of(parameters, should_stop);
  const Translator* translator = models_.direct(source, target, options);
  TranslatedDocument document =
      translator == nullptr ? TranslatedDocument{std::move(bytes)}
                            : translator->translate_document(std::move(bytes), name, read_as, options);

  Json answer{{"translatedFileUrl", base_url + "/download_file/" +
                                        downloads_.add({given.stem().string() + "." + target + extension,
                                                        std::move(document.bytes)})}};
  if (reviews) answer["passages"] = passage_records(document.passages);
  for (const TranslatedPassage& passage : document.passages) count(passage.translation);
  return answer;
}

Json Api::detect(const Parameters& parameters) const {
  const std::string text = parameters.required_text("q");
  require_short(text, parameters);
  Json records = Json::array();
  for (const DetectedLanguage& found : models_.detector().detect(text)) {
    if (records.empty() || found.confidence >= 0.01) records.push_back(detection_record(found));
  }
  if (records.empty()) records.push_back(detection_record({{.tag = models_.usual_pair().first}}));
  return records;
}

Json Api::languages() const {
  Json records = Json::array();
  for (const Language& language : models_.languages())
    records.push_back(
        {{"code", language.tag}, {"name", language.name}, {"targets", models_.targets_of(language.tag)}});
  return records;
}

Json Api::settings() const {
  const auto record_of = [&](const std::string& tag) {
    return Json{{"code", tag}, {"name", std::ranges::find(models_.languages(), tag, &Language::tag)->name}};
  };
  return {{"charLimit", options_.char_limit},
          {"frontendTimeout", 300},
          {"apiKeys", !options_.api_keys.empty()},
          {"keyRequired", !options_.api_keys.empty()},
          {"suggestions", false},
          {"filesTranslation", true},
          {"supportedFilesFormat", file_extensions()},
          {"language",
           {{"source", record_of(models_.usual_pair().first)},
            {"target", record_of(models_.usual_pair().second)}}}};
}

}  // namespace verto::server
