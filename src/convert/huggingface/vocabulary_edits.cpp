#include "convert/huggingface/vocabulary_edits.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <numeric>

#include "common/io/line_reader.h"
#include "common/language.h"
#include "common/text.h"
#include "convert/huggingface/family_pieces.h"
#include "convert/huggingface/language_codes.h"
#include "convert/huggingface/language_marks.h"

namespace verto::convert::huggingface {

namespace {

// In the spelling that would reach the tokenizer.
void for_each_sentence(const std::vector<std::string>& files, const tokenizer::Tokenizer& tokenizer,
                       const std::function<void(std::string_view)>& take) {
  for (const std::string& file : files) {
    LineReader lines(file, "utf-8");
    std::string storage;
    bool has_text = false;
    for (std::int64_t number = 1; const std::optional<Line> line = lines.next(); ++number) {
      if (!is_text(line->text)) {
        throw Error(Diagnostic::error("wrong-encoding", file + " is not text in UTF-8")
                        .at(fmt::format("{}:{}", file, number), quote(line->text))
                        .fixed_by("save it as UTF-8"));
      }
      has_text = has_text || !is_blank(line->text);
      take(tokenizer::normalize(line->text, Side::source, tokenizer.normalization(), storage));
    }
    if (!has_text)
      throw Error(Diagnostic::error("bad-argument", file + " holds no text")
                      .fixed_by("give sentences of every language that the model is to read or write"));
  }
}

class VocabularyEditor {
 public:
  VocabularyEditor(FamilyPieces found, const StatedModel& stated)
      : found_(std::move(found)),
        stated_(stated),
        marking_(stated.family->marking),
        prompts_(stated.prompts),
        side_{tokenizer::build_tokenizer(found_.list, found_.origin), TokenIds(found_.list.pieces.size())} {
    std::iota(side_.rows.begin(), side_.rows.end(), 0);
  }

  void add_language(const std::string& given) {
    const std::size_t equals = given.find('=');
    const std::string language = given.substr(0, equals);
    std::map<std::string, TokenId> known;
    for (TokenId id = 0; id < std::ssize(pieces()); ++id) {
      if (const auto code = language_of_piece(pieces()[id].text, marking_)) known.emplace(*code, id);
    }
    if (known.empty() && marking_ == Marking::prompts) {
      for (const Prompt& prompt : prompts_for(language, prompted_)) {
        const auto is_same = [&](const Prompt& other) {
          return other.source_language == prompt.source_language &&
                 other.target_language == prompt.target_language;
        };
        if (std::ranges::none_of(prompts_, is_same)) prompts_.push_back(prompt);
      }
      prompted_.push_back(short_language_code(language));
      return;
    }
    std::vector<std::string> codes;
    std::ranges::transform(known, std::back_inserter(codes), [](const auto& entry) { return entry.first; });
    const auto refuse = [&](std::string message, std::string advice) {
      throw Error(Diagnostic::error("bad-argument", std::move(message))
                      .at("--add-language", "is " + quote(given))
                      .at("the model", codes.empty() ? "has no language codes"
                                                     : fmt::format("has {}", fmt::join(codes, ", ")))
                      .fixed_by(std::move(advice)));
    };
    if (known.empty())
      refuse("this model is not told its languages", "leave the flag out, and fine-tune on the new language");
    const std::vector<std::string> related =
        matching_languages(equals == std::string::npos ? "" : given.substr(equals + 1), codes);
    if (related.size() != 1)
      refuse("a new language starts from one of the model's own", "write NEW=RELATED, such as ty=mi");
    if (known.contains(language)) refuse("the model has that language already", "leave the flag out");
    const tokenizer::Piece sibling = pieces()[known.at(related.front())];
    const std::string piece = piece_for_language(language, sibling.text);
    if (language_of_piece(piece, marking_) != language)
      refuse("that is no language code", "write such as ty, tah or tah_Latn");
    found_.list.pieces.push_back({piece, sibling.score, sibling.kind});
    side_.rows.push_back(side_.rows[known.at(related.front())]);
    ++added_;
    is_edited_ = true;
  }

  void keep_pieces(const std::vector<std::string>& files) {
    rebuild();
    std::vector<bool> used(pieces().size());
    const auto use = [&](const TokenIds& ids) {
      for (const TokenId id : ids) used[id] = true;
    };
    for_each_sentence(files, side_.tokenizer,
                      [&](std::string_view sentence) { use(side_.tokenizer.encode(sentence)); });
    for (const model::LanguageMark& mark : marks()) use(mark.ids.before_source);
    use({stated_.info.architecture.decoder_start.value()});
    std::fill(used.end() - added_, used.end(), true);
    used = tokenizer::needed_pieces(found_.list, std::move(used));

    const std::vector<tokenizer::Piece> all = std::exchange(found_.list.pieces, {});
    const TokenIds rows = std::exchange(side_.rows, {});

    for (TokenId id = 0; id < std::ssize(all); ++id) {
      if (!used[id] || all[id].text == filler_name(rows[id]) || all[id].text.starts_with("<extra_id_"))
        continue;
      found_.list.pieces.push_back(all[id]);
      side_.rows.push_back(rows[id]);
    }
    is_edited_ = true;
  }

  ImportedTokenizers finish() {
    rebuild();
    ImportedTokenizers result{.source = side_,
                              .target = side_,
                              .marks = marks(),
                              .added_pieces = added_,
                              .marks_end_source = found_.ends_with_language};
    for (const auto& [name, row] : stated_.info.tags) {
      if (const auto id = side_.id_of_row(row)) result.source.tags[name] = result.target.tags[name] = *id;
    }
    if (marking_ == Marking::codes && result.marks.empty() && stated_.source_identity.empty()) {
      throw Error(
          Diagnostic::error("cannot-import",
                            "the tokenizer has none of the language codes that this family needs")
              .at(found_.origin, "has no piece such as deu_Latn, de_DE or __de__")
              .fixed_by("download all the model's files, tokenizer.json and tokenizer_config.json included"));
    }
    if (const auto first = stated_.forced_first_id ? side_.id_of_row(*stated_.forced_first_id) : std::nullopt)
      result.target_language = language_of_piece(side_.tokenizer.piece(*first), marking_).value_or("");
    return result;
  }

 private:
  [[nodiscard]] const std::vector<tokenizer::Piece>& pieces() const { return found_.list.pieces; }

  // A model that Verto tuned with a new tokenizer, and then exported, has none.
  [[nodiscard]] std::vector<model::LanguageMark> marks() const {
    if (!stated_.source_identity.empty() && stated_.info.marks.empty() && prompts_.empty()) return {};
    return find_marks(side_.tokenizer, marking_, prompts_, found_.ends_with_language);
  }

  void rebuild() {
    if (std::exchange(is_edited_, false))
      side_.tokenizer = tokenizer::build_tokenizer(found_.list, found_.origin);
  }

  FamilyPieces found_;
  const StatedModel& stated_;
  Marking marking_;
  std::vector<Prompt> prompts_;
  std::vector<std::string> prompted_{"en"};  // the languages between which prompts are added
  ImportedSide side_;
  std::int64_t added_ = 0;
  bool is_edited_ = false;  // since the tokenizer was built
};

}  // namespace

ImportedTokenizers import_family_tokenizer(const Repository& repository, const StatedModel& stated,
                                           const VocabularyEdits& edits) {
  VocabularyEditor editor(read_family_pieces(repository, stated), stated);
  for (const std::string& language : edits.add_languages) editor.add_language(language);

  if (!edits.keep_pieces_of.empty()) editor.keep_pieces(edits.keep_pieces_of);
  return editor.finish();
}

}  // namespace verto::convert::huggingface
