#include "tokenizer/tokenizer.h"

#include <sentencepiece_trainer.h>

#include <algorithm>

#include "common/random.h"
#include "common/text.h"
#include "support/assertions.h"
#include "support/corpora.h"
#include "support/scratch.h"
#include "tokenizer/library.h"
#include "tokenizer/tokenizer_files.h"
#include "tokenizer/training.h"

namespace verto {
namespace {

using namespace std::string_literals;
using testing::refuses;

Tokenizer own_tokenizer(TokenizerType type = TokenizerType::unigram) {
  TokenizerText text{"the text", testing::toy_corpus(100).source};
  text.sentences.insert(text.sentences.end(), 20, "Hello <s> </s> <unk> <0x41> a\tb c\rd e\0f g\u00a0h"s);
  return train_tokenizers({&text, 1}, {.type = type}, {}).front();
}

// As spm_train makes it by default: NFKC, and no byte fallback.
std::string foreign_model(const std::string& flags = "--num_threads=1") {
  silence_sentencepiece();
  std::string model;
  const std::vector<std::string> text(5, "the cat sat on the mat, then that cat ate");
  EXPECT_TRUE(
      sentencepiece::SentencePieceTrainer::Train("--vocab_size=25 --model_type=bpe " + flags, text, &model)
          .ok());
  return model;
}

std::vector<std::string> pieces_of(const Tokenizer& tokenizer) {
  std::vector<std::string> pieces;
  pieces.reserve(tokenizer.size());
  for (TokenId id = 0; id < tokenizer.size(); ++id) pieces.emplace_back(tokenizer.piece(id));
  return pieces;
}

std::string in_pieces(const Tokenizer& tokenizer, const std::string& text) {
  std::string line;
  for (const TokenId id : tokenizer.encode(text)) line += " "s.append(tokenizer.piece(id));
  return line.substr(1);
}

TEST(Tokenizer, AnyTextSurvivesAndNeverBecomesAControlId) {
  const std::vector<std::string> parts = {
      "<s>", "</s>",   "<unk>",  "<0x41>", "😀", "中文，", "ｆｕｌｌ", "ﬁ",     "e\u0301", "\t", "\r",
      "\0"s, "\u0085", "\u2028", "\u00a0", "▅",  "\ufffd", "\ufeff",   "Hello", "a b",     "⁇"};
  for (const TokenizerType type : {TokenizerType::unigram, TokenizerType::bpe}) {
    const Tokenizer tokenizer = own_tokenizer(type);
    Random random(1);
    for (int trial = 0; trial < 500; ++trial) {
      std::string text;
      for (auto count = 1 + random.below(6); count > 0; --count) text += parts[random.below(parts.size())];
      const TokenIds ids = tokenizer.encode(text);
      ASSERT_EQ(tokenizer.decode(ids), text);
      ASSERT_GT(std::ranges::min(ids), 2) << text;
      const std::string line = in_pieces(tokenizer, text);
      ASSERT_EQ(line.find_first_of("\t\r\n\0"s), std::string::npos);
      ASSERT_EQ(tokenizer.text_of_pieces(line), text) << line;
    }
  }
}

TEST(Tokenizer, OnlySpacingChanges) {
  const Tokenizer tokenizer = own_tokenizer();
  EXPECT_EQ(tokenizer.decode(tokenizer.encode("  a   b▁c ")), "a b c");
  EXPECT_TRUE(tokenizer.encode("").empty());
}

TEST(Tokenizer, ControlIdsGiveNoText) {
  const Tokenizer tokenizer = own_tokenizer();
  TokenIds ids = tokenizer.encode("Hello");
  ids.insert(ids.begin(), tokenizer.start_id());
  ids.push_back(tokenizer.end_id());
  EXPECT_EQ(tokenizer.decode(ids), "Hello");
}

TEST(Tokenizer, TellsItsOwnPiecesFromOtherText) {
  const Tokenizer tokenizer = own_tokenizer();
  EXPECT_EQ(tokenizer.text_of_pieces("▁ H e l l o  ▁ a"), "Hello a");
  EXPECT_EQ(tokenizer.text_of_pieces("▁ H e l l o"), "Hello");
  for (const char* line : {"", "a b c", "Hello", "▁ H ello▁world", "▁ a </s>", "▁ 中"}) {
    EXPECT_FALSE(tokenizer.text_of_pieces(line)) << line;
  }
  const Tokenizer foreign = Tokenizer::from_bytes(foreign_model(), "foreign");
  EXPECT_EQ(foreign.text_of_pieces("▁ c a t ▁ 中文"), "cat 中文");
}

TEST(Tokenizer, ForbidsMarkersAndLineBreaks) {
  const Tokenizer tokenizer = own_tokenizer();
  EXPECT_EQ(tokenizer.forbidden_ids(), (TokenIds{tokenizer.unknown_id(), tokenizer.start_id(),
                                                 *tokenizer.id_of("<0x0A>"), *tokenizer.id_of("<0x0D>")}));
  const Tokenizer foreign =
      Tokenizer::from_bytes(foreign_model("--pad_id=3 --user_defined_symbols=x\ry"), "foreign");
  EXPECT_EQ(foreign.forbidden_ids(), (TokenIds{1, 3, *foreign.id_of("x\ry")}));
}

TEST(Tokenizer, BlankTextIsMadeOfBlankIdsOnly) {
  const Tokenizer tokenizer = own_tokenizer();
  const TokenIds blank = tokenizer.blank_ids();
  const auto is_blank_id = [&](TokenId id) { return std::ranges::binary_search(blank, id); };
  for (const std::string& text : {"\t"s, "\0"s, "\u00a0"s, "\u0085"s, "\u1680"s, "\u2003"s, "\u2028"s,
                                  "\u202f"s, "\u205f"s, "\u3000"s}) {
    EXPECT_TRUE(std::ranges::all_of(tokenizer.encode(text), is_blank_id)) << printable(text);
  }
  for (const char* text : {"a", "Hello", "€", "😀", "中", "é"}) {
    EXPECT_FALSE(std::ranges::all_of(tokenizer.encode(text), is_blank_id)) << text;
  }
  EXPECT_TRUE(is_blank_id(tokenizer.end_id()));
}

TEST(Tokenizer, AModelWithoutMarkersGetsAnEnd) {
  const Tokenizer tokenizer = Tokenizer::from_bytes(foreign_model("--bos_id=-1 --eos_id=-1"), "foreign");
  EXPECT_EQ(tokenizer.size(), 26);
  EXPECT_EQ(tokenizer.end_id(), 25);
  EXPECT_EQ(tokenizer.start_id(), 25);
  EXPECT_EQ(tokenizer.decode(TokenIds{25}), "");
}

TEST(Tokenizer, AnEndThatTextCanSpellIsNotTheEnd) {
  const Tokenizer tokenizer = Tokenizer::from_bytes(foreign_model("--user_defined_symbols=</s>"), "foreign");
  const TokenIds ids = tokenizer.encode("cat</s>");
  EXPECT_EQ(std::ranges::count(ids, tokenizer.end_id()), 0);
  EXPECT_EQ(tokenizer.decode(ids), "cat</s>");
}

TEST(Tokenizer, AnIdTableReordersAndExtendsThePieces) {
  const Tokenizer tokenizer = Tokenizer::from_bytes(foreign_model("--bos_id=-1 --eos_id=-1"), "foreign",
                                                    {"</s>", "<unk>", "▁Hund", "m", "▁", "<pad>"});
  EXPECT_EQ(tokenizer.size(), 6);
  EXPECT_EQ(tokenizer.end_id(), 0);
  EXPECT_EQ(tokenizer.encode("mm").back(), 3);
  EXPECT_EQ(tokenizer.encode("the"), TokenIds{1});
  EXPECT_EQ(tokenizer.decode(TokenIds{5, 2, 3, 2, 0}), "Hundm Hund");
  EXPECT_EQ(tokenizer.forbidden_ids(), TokenIds{5});
  EXPECT_TRUE(refuses([] { Tokenizer::from_bytes(foreign_model(), "x", {"<unk>", "a", "a"}); },
                      "invalid-id-table", {"twice"}));
  EXPECT_TRUE(
      refuses([] { Tokenizer::from_bytes(foreign_model(), "x", {"a"}); }, "invalid-id-table", {"unknown"}));
}

TEST(Tokenizer, AnIdTableIsUsedAsMarianUsesIt) {
  const Tokenizer tokenizer =
      Tokenizer::from_bytes(foreign_model(), "foreign", {"</s>", "<unk>", "ß", "▁", "m"});
  EXPECT_EQ(tokenizer.encode("ß ж"), (TokenIds{3, 2, 3, 1}));
  EXPECT_EQ(tokenizer.decode(TokenIds{4, 1, 2}), "mß");
  EXPECT_EQ(tokenizer.blank_ids(), (TokenIds{0, 1, 3}));
}

TEST(Tokenizer, IdentityFollowsWhatItDoesNotItsFile) {
  const Tokenizer plain = Tokenizer::from_bytes(foreign_model(), "a");
  const Tokenizer same = Tokenizer::from_bytes(foreign_model("--num_threads=3"), "b");
  EXPECT_NE(plain.model_bytes(), same.model_bytes());
  EXPECT_EQ(plain.identity(), same.identity());
  for (const char* flags : {"--normalization_rule_name=identity", "--remove_extra_whitespaces=false"}) {
    const Tokenizer other = Tokenizer::from_bytes(foreign_model(flags), "c");
    EXPECT_EQ(pieces_of(other), pieces_of(plain));
    EXPECT_NE(other.identity(), plain.identity()) << flags;
  }
  EXPECT_NE(Tokenizer::from_bytes(foreign_model(), "d", {"<unk>"}).identity(), plain.identity());
}

// <unk> and "a" with a score of -1, then empty trainer and normalizer settings.
TEST(Tokenizer, IdentityIsPinned) {
  std::string bytes =
      "\n\t\n\x05<unk>\x18\x02"
      "\n\x08\n\x01"
      "a\x15\0\0\x80\xbf"
      "\x12\0\x1a\0"s;
  EXPECT_EQ(Tokenizer::from_bytes(bytes, "").identity(), "4c0321c538b163d0b6330e20adc376b8");
  bytes[bytes.find('\x80')] = '\0';
  EXPECT_NE(Tokenizer::from_bytes(bytes, "").identity(), "4c0321c538b163d0b6330e20adc376b8");
}

TEST(Tokenizer, SaysWhatAWrongFileIs) {
  const std::string model = own_tokenizer().model_bytes();
  const std::vector<std::pair<std::string, std::string_view>> cases = {
      {"<unk>\t0\r\n<s>\t0\r\n", ".vocab"},
      {"", "empty"},
      {"{\"a\": 1}", "JSON"},
      {"#version: 0.2\nt h\n", "BPE merges"},
      {"\x1f\x8b\x08", "gzip"},
      {"Two dogs.\n", "plain text"},
      {model.substr(0, model.size() - 200), "cut short"}};
  for (const auto& wrong : cases) {
    EXPECT_TRUE(refuses([&] { Tokenizer::from_bytes(wrong.first, "given"); }, "not-a-tokenizer",
                        {wrong.second, ".model"}));
  }
}

TEST(Tokenizer, NoPrefixOfAModelLoads) {
  const std::string model = foreign_model("--normalization_rule_name=identity");
  for (std::size_t size = 0; size < model.size(); ++size) {
    ASSERT_TRUE(refuses([&] { Tokenizer::from_bytes(model.substr(0, size), "cut"); }, "not-a-tokenizer"))
        << size;
  }
}

TEST(TokenizerFiles, AreOneIfJointAndTwoOtherwise) {
  const Tokenizer first = own_tokenizer();
  const Tokenizer second = own_tokenizer(TokenizerType::bpe);
  const testing::Scratch joint;
  const testing::Scratch separate;
  EXPECT_FALSE(has_tokenizers(joint.path()));
  write_tokenizers(joint.path(), {first, first});
  write_tokenizers(separate.path(), {first, second});
  EXPECT_EQ(joint.read("joint.model"), first.model_bytes());
  EXPECT_EQ(separate.read("target.model"), second.model_bytes());
  EXPECT_TRUE(has_tokenizers(separate.path()));
  EXPECT_TRUE(read_tokenizers(joint.path()).is_joint());
  EXPECT_EQ(read_tokenizers(separate.path()).source.identity(), first.identity());
}

}  // namespace
}  // namespace verto
