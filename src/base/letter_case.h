#pragma once

#include <string>
#include <string_view>

namespace verto {

// By Unicode's rules, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace verto
