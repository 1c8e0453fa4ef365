#include "common/document.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "common/files.h"
#include "common/hash.h"
#include "common/safe_write.h"

namespace verto {
namespace {

struct NestedTooDeeply : std::exception {};

// Read back from text first, so that the sum is the same before writing and after reading.
std::string checksum_of(const Json& document) {
  return hash_bytes(dump_json(parse_json(dump_json(document))));
}

}  // namespace

Json parse_json(std::string_view text) {
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > max_json_depth) throw NestedTooDeeply();
    return true;
  };
  try {
    return Json::parse(text, limit_depth, /*allow_exceptions=*/false);
  } catch (const NestedTooDeeply&) {
    return Json::value_t::discarded;
  }
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

void write_document(const std::filesystem::path& path, const DocumentFormat& format, const Json& body) {
  Json document = {{"format", format.name}, {"version", format.version}};
  document.update(body);
  if (format.checksummed) document["checksum"] = checksum_of(document);
  write_file(path, dump_json(document, 2) + '\n');
}

void read_document(const std::filesystem::path& path, const DocumentFormat& format,
                   const std::function<void(const Json&)>& read) {
  const auto damage = [&](std::string fact) {
    return Error(damaged_file(path, std::move(fact), format.remedy));
  };
  Json document = parse_json(read_file(path, max_document_bytes));
  if (!document.is_object()) throw damage("is not a complete JSON object");
  try {
    if (document.value("format", "") != format.name)
      throw damage(fmt::format("is not a {} file", format.name));
    const auto version = document.at("version").get<std::int64_t>();
    if (version > format.version) throw Error(newer_format(path, version, format.version));
    if (version < 1) throw damage("has no valid version");
    if (format.checksummed) {
      const auto stored = document.at("checksum").get<std::string>();
      document.erase("checksum");
      if (stored != hash_bytes(dump_json(document))) throw damage("does not match its checksum");
    }
    read(document);
  } catch (const Json::exception&) {
    throw damage("lacks a field, or has one of the wrong type");
  }
}

Diagnostic damaged_file(const std::filesystem::path& path, std::string fact, std::string_view remedy) {
  return Diagnostic::error("damaged-file", fmt::format("{} is damaged", path.string()))
      .at(path.string(), std::move(fact))
      .fixed_by(std::string(remedy));
}

Diagnostic newer_format(const std::filesystem::path& path, std::int64_t found, int newest_known) {
  return Diagnostic::error("newer-format", fmt::format("{} was written by a later Verto", path.string()))
      .at(path.string(),
          fmt::format("has format version {}; this release reads up to {}", found, newest_known))
      .fixed_by("upgrade Verto");
}

Json diagnostic_to_json(const Diagnostic& diagnostic) {
  Json evidence = Json::array();
  for (const Evidence& side : diagnostic.evidence) {
    evidence.push_back({{"origin", side.origin}, {"fact", side.fact}});
  }
  return {{"severity", to_string(diagnostic.severity)},
          {"code", diagnostic.code},
          {"message", diagnostic.message},
          {"evidence", evidence},
          {"fix", diagnostic.fix},
          {"fix_settings", diagnostic.fix_settings}};
}

Diagnostic diagnostic_from_json(const Json& stored) {
  Diagnostic diagnostic{.code = stored.at("code"),
                        .message = stored.at("message"),
                        .fix = stored.at("fix"),
                        .fix_settings = stored.at("fix_settings")};
  for (const Severity severity : {Severity::note, Severity::warning}) {
    if (stored.at("severity").get<std::string>() == to_string(severity)) diagnostic.severity = severity;
  }
  for (const Json& side : stored.at("evidence"))
    diagnostic.evidence.push_back({side.at("origin"), side.at("fact")});
  return diagnostic;
}

}  // namespace verto
