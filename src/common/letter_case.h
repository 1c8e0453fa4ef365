#pragma once

#include <string>
#include <string_view>

namespace verto {

// By the rules of `language`, a code, or else by Unicode's own; never by the locale's.
std::string lower_case(std::string_view text, const std::string& language = "");

// ß becomes ẞ, so that no spelling is lost.
std::string upper_case(std::string_view text, const std::string& language);

}  // namespace verto
