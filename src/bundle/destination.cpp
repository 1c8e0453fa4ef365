#include "bundle/destination.h"

#include "base/files.h"
#include "verto/diagnostic.h"

namespace verto {

void require_unused_folder(const std::filesystem::path& folder, std::string_view origin) {
  std::error_code unreadable;  // writing will give the reason
  if (!std::filesystem::exists(folder, unreadable)) return;
  if (is_folder(folder) && std::filesystem::is_empty(folder, unreadable)) return;
  throw Error(Diagnostic::error("output-exists", "the output would replace something that is already there")
                  .at(std::string(origin),
                      folder.string() + (is_folder(folder) ? " is a folder that is not empty" : " is a file"))
                  .fixed_by("name a new or empty folder, or remove this one"));
}

}  // namespace verto
