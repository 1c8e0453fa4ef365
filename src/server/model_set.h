#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>
#include "verto/translator.h"

namespace verto::server {

// The loaded models, by the languages that clients ask for. Languages go by their tags. A side that a model
// does not name is "und", and stands for any language that no other model has.
class ModelSet {
 public:
  // How one language is translated into another.
  struct Route {
    std::size_t model = 0;
    std::string source;  // as the model names them
    std::string target;
  };

  // Throws Error if a model would never be used, or if the glossary, which may be empty, fits no pair for
  // certain.
  ModelSet(std::vector<Translator> translators, std::string glossary);

  [[nodiscard]] const std::vector<Language>& languages() const {
    return languages_;
  }  // the first model's first
  [[nodiscard]] std::vector<std::string> targets_of(const std::string& source) const;
  [[nodiscard]] const std::pair<std::string, std::string>& usual_pair() const { return usual_pair_; }
  [[nodiscard]] const LanguageDetector& detector() const { return detector_; }

  // These throw Refusal.
  [[nodiscard]] std::string find_source(const std::string& wanted) const;
  [[nodiscard]] std::string find_target(const std::string& wanted) const;
  // The likeliest of the detected languages that can be translated into `target`, unless another is certain.
  [[nodiscard]] DetectedLanguage choose_source(const std::vector<DetectedLanguage>& detected,
                                               const std::string& target) const;
  // Fills in the languages and the glossary. Null if the two languages are one.
  const Translator* direct(const std::string& source, const std::string& target,
                           TranslateOptions& options) const;

 private:
  void add_routes(std::size_t model);
  void check_glossary() const;
  [[nodiscard]] bool glossary_fits(const Route& route) const;
  [[nodiscard]] std::string find(const std::string& wanted, const std::vector<std::string>& tags,
                                 std::string_view side) const;
  [[nodiscard]] const Route* route(const std::string& source, const std::string& target) const;

  std::vector<Translator> translators_;
  LanguageDetector detector_;
  std::vector<Language> languages_;
  std::map<std::string, std::map<std::string, Route>> routes_;  // by source, then target
  std::pair<std::string, std::string> usual_pair_;
  std::string glossary_;
  mutable std::mutex mutex_;
  mutable std::set<const Route*> glossary_routes_;  // others are tried again, as the file may have changed
};

}  // namespace verto::server
