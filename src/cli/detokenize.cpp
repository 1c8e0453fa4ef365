#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "cli/tokenizer_command.h"
#include "common/text.h"

namespace verto::cli {
namespace {

std::optional<TokenId> parse_token_id(std::string_view word, const tokenizer::Tokenizer& tokenizer) {
  TokenId id = 0;
  const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), id);
  if (failure != std::errc() || end != word.data() + word.size() || id < 0 || id >= tokenizer.size())
    return std::nullopt;
  return id;
}

class DetokenizeCommand : public TokenizerCommand {
 public:
  [[nodiscard]] About about() const override {
    return {"detokenize", "Join a model's pieces into text", "--model runs/en-de -i pieces.en"};
  }

 private:
  [[nodiscard]] std::string convert(const tokenizer::Tokenizer& tokenizer, const Line& line) const override {
    // text_of_pieces also takes the unknown characters that spm_encode leaves among its pieces.
    std::optional<std::string> text =
        uses_ids_ || !line.is_valid ? std::nullopt : tokenizer.text_of_pieces(line.text);
    if (!text) text = tokenizer.decode(read_ids(tokenizer, line));
    std::ranges::replace(*text, '\n', ' ');
    return *text;
  }

  [[nodiscard]] TokenIds read_ids(const tokenizer::Tokenizer& tokenizer, const Line& line) const {
    const std::string_view separators = uses_ids_ ? " \t" : " ";
    TokenIds ids;
    std::size_t start = line.text.find_first_not_of(separators);
    while (start != std::string_view::npos) {
      const std::size_t end = line.text.find_first_of(separators, start);
      const std::string_view word = line.text.substr(start, end - start);
      const auto id = uses_ids_ ? parse_token_id(word, tokenizer) : tokenizer.id_of(word);
      if (!id) throw Error(unknown_piece(tokenizer, line, word));
      ids.push_back(*id);
      start = line.text.find_first_not_of(separators, end);
    }
    return ids;
  }

  [[nodiscard]] Diagnostic unknown_piece(const tokenizer::Tokenizer& tokenizer, const Line& line,
                                         std::string_view word) const {
    return Diagnostic::error("unknown-piece", fmt::format("{} is not {} of this tokenizer", quote(word),
                                                          uses_ids_ ? "an id" : "a piece"))
        .at(origin_of(line), "holds it")
        .at(model_path_,
            fmt::format("has {} pieces, with ids from 0 to {}", tokenizer.size(), tokenizer.size() - 1))
        .fixed_by("give the same --model, --side and --ids as when the text was tokenized");
  }
};

}  // namespace

std::unique_ptr<Command> detokenize_command() {
  return std::make_unique<DetokenizeCommand>();
}

}  // namespace verto::cli
