#include "cli/tokenizer_command.h"
#include "common/text.h"

namespace verto::cli {
namespace {

class TokenizeCommand : public TokenizerCommand {
 public:
  [[nodiscard]] About about() const override {
    return {"tokenize", "Split text into a model's pieces", "--model runs/en-de -i test.en -o pieces.en"};
  }

 private:
  [[nodiscard]] std::string convert(const tokenizer::Tokenizer& tokenizer, const Line& line) const override {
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

}  // namespace verto::cli
