#include "server/assets.h"

#include "server/parameters.h"
#include "verto/version.h"

namespace verto::server {

std::string openapi_description(const ModelSet& models, const ServerOptions& options) {
  Json spec = Json::parse(built_in_asset("openapi.json"));
  spec["info"]["version"] = version();
  Json& schemas = spec["components"]["schemas"];
  schemas["Text"]["maxLength"] = options.char_limit;
  schemas["QueryText"]["maxLength"] = options.query_char_limit();
  Json pairs = Json::array();
  const auto add_pair = [&](const std::string& source, const std::vector<std::string>& targets) {
    schemas["Source"]["enum"].push_back(source);
    pairs.push_back({{"properties", {{"source", {{"enum", {source}}}}, {"target", {{"enum", targets}}}}}});
  };
  std::vector<std::string> all;
  for (const Language& language : models.languages()) {
    std::vector<std::string> targets = models.targets_of(all.emplace_back(language.tag));
    if (targets.empty()) continue;
    if (std::ranges::count(targets, language.tag) == 0) targets.push_back(language.tag);
    add_pair(language.tag, targets);
  }
  add_pair("auto", all);
  schemas["Target"]["enum"] = all;
  schemas["LanguagePair"]["anyOf"] = std::move(pairs);
  if (!options.api_keys.empty()) {
    for (const char* path : {"/translate", "/translate_file", "/detect", "/metrics"}) {
      for (Json& operation : spec["paths"][path])
        operation["security"] = Json::parse(R"([{"bearer": []}, {}])");
    }
  }
  return spec.dump();
}

}  // namespace verto::server
