#pragma once

#include <map>
#include <string>
#include <string_view>

namespace verto::translate {

// The commonest short words of widely written languages, in small letters and parted by spaces, by ICU's
// code.
const std::map<std::string, std::string_view>& common_words();

}  // namespace verto::translate
