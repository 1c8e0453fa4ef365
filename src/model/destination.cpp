#include "model/destination.h"

#include "common/files.h"
#include "verto/diagnostic.h"

namespace verto::model {

namespace {

// Even when empty: the link would be lost, and a shell would be left in a folder that no longer exists.
void require_replaceable_name(const std::filesystem::path& folder, std::string_view origin) {
  std::error_code unreadable;
  const std::filesystem::path name = folder.has_filename() ? folder : folder.parent_path();
  const bool is_link = std::filesystem::is_symlink(name, unreadable);
  if (!is_link && !is_same_file(name, ".")) return;
  throw Error(Diagnostic::error("output-exists", "the output would replace something that is already there")
                  .at(std::string(origin),
                      folder.string() + (is_link ? " is a symbolic link" : " is the working directory"))
                  .fixed_by("name a new folder inside it, or elsewhere"));
}

}  // namespace

void require_unused_folder(const std::filesystem::path& folder, std::string_view origin) {
  require_replaceable_name(folder, origin);
  std::error_code unreadable;  // writing will give the reason
  if (!std::filesystem::exists(folder, unreadable)) return;
  if (is_folder(folder) && std::filesystem::is_empty(folder, unreadable)) return;
  throw Error(Diagnostic::error("output-exists", "the output would replace something that is already there")
                  .at(std::string(origin),
                      folder.string() + (is_folder(folder) ? " is a folder that is not empty" : " is a file"))
                  .fixed_by("name a new or empty folder, or remove this one"));
}

}  // namespace verto::model
