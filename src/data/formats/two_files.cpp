#include <fmt/format.h>

#include <set>

#include "common/findings.h"
#include "common/io/file_extension.h"
#include "common/io/line_reader.h"
#include "common/sentence.h"
#include "common/text.h"
#include "data/checks/line_shift.h"
#include "data/formats/forms.h"

namespace verto::data {
namespace {

class TwoFileReader : public PairReader {
 public:
  TwoFileReader(LineReader source, LineReader target)
      : source_(std::move(source)), target_(std::move(target)) {}

  std::optional<TextPair> next() override {
    const std::optional<Line> source = source_.next();
    const std::optional<Line> target = target_.next();
    if (!source || !target) {
      require_even_end(source, target);
      return std::nullopt;
    }
    ++pairs_;
    const TextPair pair{trim_sentence(source->text), trim_sentence(target->text), source->number,
                        source->is_valid, target->is_valid};
    alignment_.add(pair.source, pair.target, pair.line);
    return pair;
  }

  [[nodiscard]] std::optional<double> fraction_read() const override { return source_.fraction_read(); }

 private:
  // Blank lines at the end of the longer file are no fault: editors add them.
  void require_even_end(const std::optional<Line>& source, const std::optional<Line>& target) {
    bool has_surplus_text = false;
    const auto count_lines = [&](LineReader& reader, std::optional<Line> line) {
      std::int64_t count = pairs_;
      for (; line; line = reader.next(), ++count) has_surplus_text |= !is_blank(line->text);
      return count;
    };
    const std::int64_t source_lines = count_lines(source_, source);
    const std::int64_t target_lines = count_lines(target_, target);
    if (!has_surplus_text) return;
    source_.require_countable();
    target_.require_countable();

    const Diagnostic uneven =
        Diagnostic::error("line-count-mismatch", "the source and the target differ in their number of lines")
            .at(source_.name(), "has " + format_count(source_lines, "line"))
            .at(target_.name(), "has " + format_count(target_lines, "line"));
    if (const std::optional<Slip> slip = alignment_.likely_slip()) {
      throw Error(uneven.at(fmt::format("{}:{}", source_.name(), slip->line), describe_slip(*slip))
                      .fixed_by(fmt::format("compare the files around line {}, and restore the missing line "
                                            "or remove the extra one",
                                            slip->line)));
    }
    throw Error(uneven
                    .at(fmt::format("{}:{}", (source ? source_ : target_).name(), pairs_ + 1),
                        "is the first line without a partner; lengths show no slip before it")
                    .fixed_by("compare the ends of the files, and give each line its translation"));
  }

  LineReader source_;
  LineReader target_;
  std::int64_t pairs_ = 0;
  AlignmentCheck alignment_;
};

void require_plain_lines(const std::string& path, const CorpusRequest& request) {
  static const std::set<std::string> structured{".csv", ".tsv", ".json",  ".jsonl", ".ndjson", ".tmx",
                                                ".xml", ".xlf", ".xliff", ".po",    ".tbx"};
  const std::string extension = content_extension(path);
  if (!structured.contains(extension)) return;
  throw Error(Diagnostic::error("wrong-format", fmt::format("{} is not one sentence a line", path))
                  .at(path, fmt::format("is a {} file, whose markup would be learnt as text", extension))
                  .fixed_by(fmt::format("give a table, JSON Lines or TMX file that holds both sides as {}; "
                                        "if this one is plain sentences, rename it to end in .txt",
                                        request.key("path"))));
}

}  // namespace

std::unique_ptr<PairReader> open_two_files(const CorpusRequest& request) {
  Findings findings;
  const auto open = [&](const std::string& path) {
    std::optional<LineReader> reader;
    findings.attempt([&] {
      reader.emplace(path, request.names.encoding);
      require_plain_lines(path, request);
      reader->is_ready();  // looks at the start, so that damage is found now
    });
    return reader;
  };
  std::optional<LineReader> source = open(request.corpus.source);
  std::optional<LineReader> target = open(request.corpus.target);
  findings.throw_if_errors();
  return std::make_unique<TwoFileReader>(std::move(*source), std::move(*target));
}

}  // namespace verto::data
