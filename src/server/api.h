#pragma once

#include <functional>
#include <string>
#include "server/downloads.h"
#include "server/metrics.h"
#include "server/model_set.h"
#include "server/options.h"
#include "server/parameters.h"

namespace verto::server {

// LibreTranslate's calls, from parameters to JSON. They throw Refusal or Error.
class Api {
 public:
  Api(const ModelSet& models, const ServerOptions& options, Downloads& downloads, Metrics& metrics)
      : models_(models), options_(options), downloads_(downloads), metrics_(metrics) {}

  [[nodiscard]] Json translate(const Parameters& parameters, const std::function<bool()>& should_stop) const;
  // `base_url` is this server's, as the client knows it.
  [[nodiscard]] Json translate_file(Parameters parameters, const std::string& base_url,
                                    const std::function<bool()>& should_stop) const;
  [[nodiscard]] Json detect(const Parameters& parameters) const;
  [[nodiscard]] Json languages() const;
  [[nodiscard]] Json settings() const;

 private:
  // Of one text. Only HTML has passages.
  struct Answer {
    Translation translation;
    std::vector<TranslatedPassage> passages;
  };

  void require_short(const std::string& text, const Parameters& parameters) const;
  [[nodiscard]] std::vector<Answer> translate_texts(const std::vector<std::string>& texts, bool is_html,
                                                    const std::string& source, const std::string& target,
                                                    TranslateOptions options) const;
  void count(const Translation& translation) const;

  const ModelSet& models_;
  const ServerOptions& options_;
  Downloads& downloads_;
  Metrics& metrics_;
};

}  // namespace verto::server
