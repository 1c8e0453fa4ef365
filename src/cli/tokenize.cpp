#include "cli/tokenizer_command.h"
#include "common/text.h"

namespace verto {
namespace {

class TokenizeCommand : public TokenizerCommand {
 public:
  [[nodiscard]] std::string name() const override { return "tokenize"; }
  [[nodiscard]] std::string summary() const override { return "Split text into a model's pieces"; }

 private:
  [[nodiscard]] std::string convert(const Tokenizer& tokenizer, const Line& line) const override {
    std::string pieces;
    for (const TokenId id : tokenizer.encode(as_text(line.text), side_)) {
      if (!pieces.empty()) pieces += ' ';
      pieces += uses_ids_ ? std::to_string(id) : tokenizer.piece(id);
    }
    return pieces;
  }
};

}  // namespace

std::unique_ptr<Command> tokenize_command() {
  return std::make_unique<TokenizeCommand>();
}

}  // namespace verto
