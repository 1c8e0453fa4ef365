#include "common/io/file_extension.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "common/io/decompression.h"
#include "common/letter_case.h"
#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto {
namespace {

[[noreturn]] void refuse_kind(const std::filesystem::path& path, std::string fact, std::string advice) {
  throw Error(Diagnostic::error("not-text", fmt::format("{} is not a text file", path.string()))
                  .at(path.string(), std::move(fact))
                  .fixed_by(std::move(advice)));
}

}  // namespace

std::string content_extension(const std::filesystem::path& path) {
  constexpr const char* save = "save it as CSV in UTF-8";
  constexpr const char* extract = "give its text, one sentence a line";
  constexpr const char* unpack = "unpack it, and give the file that you mean";
  static const std::map<std::string, const char*> advice_by_kind{
      {".xlsx", "save it as CSV in UTF-8 or, for a corpus, give it as path"},
      {".xls", save},
      {".ods", save},
      {".parquet", "export it as JSON Lines or CSV"},
      {".docx", extract},
      {".doc", extract},
      {".odt", extract},
      {".pdf", extract},
      {".tar", unpack},
      {".tgz", unpack},
      {".7z", unpack},
      {".rar", unpack}};
  static const std::set<std::string> compressions{".gz", ".bz2", ".xz", ".zst", ".zip"};

  std::filesystem::path name = lower_case(path.string());
  const std::vector<std::string> files =
      name.extension() == ".zip" && is_file(path) ? files_in_zip(path) : std::vector<std::string>();
  if (files.size() > 1) {
    refuse_kind(path,
                fmt::format("it is a zip archive of {}, such as {} and {}",
                            format_count(std::ssize(files), "file"), quote(files[0]), quote(files[1])),
                unpack);
  }
  if (compressions.contains(name.extension())) name = name.stem();
  if (!files.empty() && !files.front().empty()) name = lower_case(files.front());
  std::string extension = name.extension();
  if (const auto kind = advice_by_kind.find(extension); kind != advice_by_kind.end())
    refuse_kind(path, fmt::format("it is a {} file", extension), kind->second);
  return extension;
}

}  // namespace verto
