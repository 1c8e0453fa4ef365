#pragma once

#include <map>
#include <string_view>

namespace verto::huggingface {

// The entries of a zip archive by name, as views of its bytes. They must be stored without compression, as
// torch.save does, and match their checksums. Throws Unreadable.
std::map<std::string_view, std::string_view> read_stored_entries(std::string_view archive);

}  // namespace verto::huggingface
