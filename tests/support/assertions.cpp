#include "support/assertions.h"

#include "verto/diagnostic.h"

namespace verto::testing {

::testing::AssertionResult mentions(std::string_view text, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (text.find(part) == std::string_view::npos) {
      return ::testing::AssertionFailure() << '"' << part << "\" is not in:\n" << text;
    }
  }
  return ::testing::AssertionSuccess() << text;
}

::testing::AssertionResult refuses(const std::function<void()>& step, std::string_view code,
                                   std::initializer_list<std::string_view> parts) {
  try {
    step();
  } catch (const Error& error) {
    for (const Diagnostic& diagnostic : error.diagnostics()) {
      if (diagnostic.code == code && !diagnostic.fix.empty()) return mentions(error.what(), parts);
    }
    return ::testing::AssertionFailure() << "no " << code << " with a fix in:\n" << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was refused; expected " << code;
}

}  // namespace verto::testing
