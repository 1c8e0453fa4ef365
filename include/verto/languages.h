#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace verto {

class Translator;
struct InputOptions;

struct Language {
  std::string code;  // the model's own, such as deu_Latn
  std::string tag;   // the usual one, such as de or zh-Hant, which no other language of that model has
  std::string name;  // in English; the code, if that names no known language
};

// Those of `codes` that suit the wanted language best, by its script and then its region. It may be any code
// or an English name. Several mean that it is ambiguous.
std::vector<std::string> matching_languages(std::string_view wanted, const std::vector<std::string>& codes);

// False for a glossary that would be used between any two languages. Throws Error if it cannot be read.
bool names_its_languages(const std::filesystem::path& glossary);

struct DetectedLanguage {
  Language language;
  double confidence = 0;  // from 0 to 1; low for all if the text seems to be in some other language
};

// Tells the source languages of some models apart. Any number of threads may use it at once.
class LanguageDetector {
 public:
  explicit LanguageDetector(std::span<const Translator> translators);

  // Each of the languages once, the likeliest first.
  [[nodiscard]] std::vector<DetectedLanguage> detect(std::string_view text) const;
  // The same for the text of a document, which is given as to Translator::translate_document.
  [[nodiscard]] std::vector<DetectedLanguage> detect_document(std::string bytes, const std::string& name,
                                                              const InputOptions& read_as) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace verto
