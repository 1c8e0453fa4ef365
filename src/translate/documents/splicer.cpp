#include "translate/documents/splicer.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>
#include "common/text.h"
#include "translate/line_text.h"
#include "verto/diagnostic.h"

namespace verto::translate {
namespace {

// With a number for each piece of markup.
std::string outline_of(const RichText& runs) {
  std::string outline;
  for (const Inline& run : runs)
    outline += run.is_markup() ? fmt::format("\x01{}\x01", run.markup) : run.text;
  return outline;
}

}  // namespace

Splicer::Splicer(WholeText file, std::string form, Document& document)
    : file_(std::move(file)),
      form_(std::move(form)),
      document_(&document),
      lines_(file_.text),
      line_end_(text().substr(0, text().find('\n')).ends_with('\r') ? "\r\n" : "\n") {}

void Splicer::refuse(std::size_t offset, const std::string& fact, const std::string& advice) const {
  throw Error(
      Diagnostic::error("malformed-document", fmt::format("{} cannot be read as {}", file_.name, form_))
          .at(fmt::format("{}:{}", file_.name, lines_.at(offset)), fact)
          .fixed_by(advice));
}

Inline Splicer::markup(Inline::Kind kind, Span range, std::string name, std::string before,
                       std::string after) {
  markups_.push_back({std::move(before), range, std::move(after)});
  return {.kind = kind, .markup = static_cast<std::int32_t>(markups_.size() - 1), .name = std::move(name)};
}

std::size_t Splicer::add_passage(RichText runs, std::size_t offset) {
  if (const std::int64_t most = document_->size_limit / 512; std::ssize(document_->passages) >= most)
    throw Error(Diagnostic::error("file-too-large", document_->name + " is too large to hold whole")
                    .at(document_->name, "has more than the limit of " + format_count(most, "passage"))
                    .fixed_by("split it into several files"));
  document_->passages.push_back({std::move(runs), lines_.at(offset)});
  return document_->passages.size() - 1;
}

void Splicer::replace(Span range, Writer writer) {
  writers_.emplace(range, std::move(writer));
}

void Splicer::translate(Span range, RichText runs,
                        std::function<std::string(const RichText&, const Translated&)> write) {
  const auto has_letter = [](const Inline& run) {
    return std::ranges::any_of(characters_of(run.text), is_letter, first_code_point);
  };
  if (std::ranges::none_of(runs, has_letter)) return;
  replace(range, [passage = add_passage(std::move(runs), range.begin),
                  write = std::move(write)](const Translated& translated) {
    const RichText& translation = translated.translations[passage];
    return outline_of(translation) == outline_of(translated.passages[passage].text)
               ? std::nullopt
               : std::optional(write(translation, translated));
  });
}

void Splicer::translate(Span range, RichText runs, Escape escape) {
  translate(range, std::move(runs),
            [this, escape = std::move(escape)](const RichText& translation, const Translated& translated) {
              return write(translation, escape, translated);
            });
}

std::string Splicer::write(const RichText& runs, const Escape& escape, const Translated& translated) const {
  std::string written;
  std::string pending;
  for (const Inline& run : runs) {
    pending += run.text;
    if (!run.is_markup()) continue;
    const Markup& markup = markups_[run.markup];
    if (!pending.empty()) written += escape(std::exchange(pending, {}));
    written += markup.before + write(markup.range, translated) + markup.after;
  }
  return pending.empty() ? written : written + escape(pending);
}

std::string Splicer::write(Span range, const Translated& translated) const {
  std::string written;
  std::size_t done = range.begin;
  for (auto next = writers_.lower_bound({done, done});
       next != writers_.end() && next->first.begin <= range.end; ++next) {
    const auto& [span, writer] = *next;
    if (span.begin < done || span.end > range.end) continue;
    const std::optional<std::string> replacement = writer(translated);
    if (!replacement) continue;
    written.append(Span{done, span.begin}.of(text())).append(*replacement);
    done = span.end;
  }
  return written.append(Span{done, range.end}.of(text()));
}

std::string Splicer::write_file(const Translated& translated) const {
  return (file_.had_byte_order_mark ? "\uFEFF" : "") + write({0, text().size()}, translated);
}

}  // namespace verto::translate
