// Translates standard input with the model or run folder that is named, one line out for each line in.

#include <verto/translator.h>

#include <iostream>
#include <string>
#include <vector>

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: translate MODEL < TEXT\n";
    return 2;
  }
  try {
    const verto::Translator translator(arguments[1]);

    std::vector<std::string> lines;
    for (std::string line; std::getline(std::cin, line);) lines.push_back(line);

    verto::TranslateOptions options;
    options.on_diagnostic = [](const verto::Diagnostic& found) { std::cerr << to_string(found) << '\n'; };
    for (const verto::Translation& result : translator.translate(lines, options)) {
      std::cout << result.text << '\n';
    }
  } catch (const verto::Error& error) {
    std::cerr << error.what() << '\n';
    return error.cause() == verto::Cause::input ? 2 : 1;
  }
  return 0;
}
