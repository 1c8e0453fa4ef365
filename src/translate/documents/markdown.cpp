#include <algorithm>
#include <set>
#include <utility>
#include "common/letter_case.h"
#include "common/sentence.h"
#include "translate/documents/markdown_inlines.h"
#include "translate/markup/pattern.h"
#include "translate/markup/tags.h"

namespace verto::translate {
namespace {

// The blocks of CommonMark, with GitHub's tables, task lists and footnotes.
class BlockReader {
 public:
  explicit BlockReader(Splicer& splicer) : splicer_(splicer), text_(splicer.text()) {}

  void read() {
    static const Pattern front_matter(
        R"((---|\+\+\+)[ \t]*\r?\n(?=[\w#])[\s\S]{0,100000}?\n(?:\1|\.\.\.)[ \t]*(?:\r?\n|$))");
    for (std::size_t start = front_matter.length_at_start(text_); start < text_.size();) {
      const std::size_t end = std::min(text_.find('\n', start), text_.size());
      at_ = start;
      end_ = end;
      while (end_ > at_ && std::string_view(" \t\r").find(text_[end_ - 1]) != std::string_view::npos) --end_;
      spare_columns_ = 0;
      if (start >= skipped_until_) read_line();
      start = end + 1;
    }
    end_paragraph();
    for (const auto& [lines, leaf] : leaves_) {
      if (leaf) {
        read_markdown_inlines(splicer_, lines, *leaf, labels_);
      } else {
        read_html(splicer_, lines.front());
      }
    }
  }

 private:
  static constexpr std::size_t quotation = 0;  // among the containers
  static constexpr std::size_t code_indent = 4;

  [[nodiscard]] std::string_view rest() const { return Span{at_, end_}.of(text_); }
  [[nodiscard]] std::size_t word_start() const {
    return at_ + std::min(rest().find_first_not_of(" \t"), rest().size());
  }
  [[nodiscard]] std::string_view words() const { return Span{word_start(), end_}.of(text_); }

  [[nodiscard]] std::size_t indent() const {
    const std::string_view spaces = Span{at_, word_start()}.of(text_);
    return spare_columns_ + spaces.size() + (3 * std::ranges::count(spaces, '\t'));
  }

  void skip_columns(std::size_t count) {
    for (; spare_columns_ < count && at_ < word_start(); ++at_) spare_columns_ += text_[at_] == '\t' ? 4 : 1;
    spare_columns_ -= std::min(count, spare_columns_);
  }

  bool take_quotation_mark() {
    if (indent() >= code_indent || !words().starts_with('>')) return false;
    at_ = word_start() + 1;
    spare_columns_ = 0;
    skip_columns(1);
    return true;
  }

  // How many of the open containers the line stays in.
  std::size_t follow_containers() {
    std::size_t kept = 0;
    for (; kept < containers_.size(); ++kept) {
      if (containers_[kept] == quotation ? !take_quotation_mark()
                                         : !words().empty() && indent() < containers_[kept])
        break;
      if (containers_[kept] != quotation) skip_columns(containers_[kept]);
    }
    return kept;
  }

  // Returns the columns by which its content is indented.
  std::optional<std::size_t> take_container(bool interrupts) {
    static const Pattern item(R"((?:[-+*]|\d{1,9}[.)])(?=[ \t]|$)|\[\^[^\]\s]{1,100}\]:)");
    static const Pattern box(R"(\[[ xX]\][ \t]+)");
    if (take_quotation_mark()) return quotation;
    if (indent() < code_indent && words().starts_with("!!! ")) {  // an admonition, whose body is indented
      at_ = end_;
      return code_indent;
    }
    const std::string_view marker =
        words().substr(0, indent() < code_indent && !is_rule() ? item.length_at_start(words()) : 0);
    const bool is_number = marker.ends_with('.') || marker.ends_with(')');
    if (marker.empty() ||
        (interrupts && (marker == words() || (is_number && marker.substr(0, marker.size() - 1) != "1"))))
      return std::nullopt;
    const std::size_t width = indent() + marker.size();
    at_ = word_start() + marker.size();
    spare_columns_ = 0;
    const std::size_t spaces = words().empty() || indent() > code_indent ? 1 : indent();
    skip_columns(spaces);
    at_ += box.length_at_start(rest());
    return marker.ends_with(':') ? code_indent : width + spaces;
  }

  [[nodiscard]] bool is_rule() const {
    static const Pattern rule(R"((?:(?:\*[ \t]*+){3,}+|(?:-[ \t]*+){3,}+|(?:_[ \t]*+){3,}+)$)");
    return rule.length_at_start(words().substr(0, 1000)) > 0;
  }

  void read_line() {
    std::size_t kept = follow_containers();
    if (kept < containers_.size()) fence_ = {};
    if (!fence_.empty()) {
      if (indent() < code_indent && words().starts_with(fence_) &&
          words().find_first_not_of(fence_.front()) == std::string_view::npos)
        fence_ = {};
      return;
    }
    while (const std::optional<std::size_t> width =
               take_container(!paragraph_.empty() && kept == containers_.size())) {
      end_paragraph();
      containers_.resize(kept++);
      containers_.push_back(*width);
      if (kept > max_nesting) splicer_.refuse(at_, "its blocks are nested past the limit of 256 levels");
    }
    const bool is_indented = indent() >= code_indent;
    if (words().empty() || (is_indented && paragraph_.empty()) ||
        (!is_indented && read_other_leaf(kept == containers_.size()))) {
      end_paragraph();
    } else if (is_in_table_) {
      add_cells({word_start(), end_});
    } else {
      paragraph_.push_back({word_start(), end_});
    }
    // A paragraph may go on without the marks of its containers.
    if (paragraph_.size() < 2) containers_.resize(kept);
  }

  // True unless the line is part of a paragraph or a table's row.
  bool read_other_leaf(bool is_in_same_block) {
    static const Pattern fence(R"(`{3,}+(?=[^`]*+$)|~{3,}+|\$\$$)");
    static const Pattern heading(R"(#{1,6}(?:[ \t]+|$))");
    static const Pattern heading_end(R"((?:[ \t]#+|[ \t]?\{[#.][^{}]{1,200}\})$)");
    static const Pattern underline(R"((?:=++|-++)$)");
    static const Pattern table_rule(R"((?=.*\|)\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||$)){1,1000}$)");
    static const Pattern definition(R"(\[[^\[\]]{1,999}\]:(?=[ \t]*+(?:\S++(?:[ \t]++["'(].*)?)?$))");
    static const Pattern directive(R"(:::|\[![A-Z]+\]$|\$\$.*\$\$$|\{\{[<%].*\}\}$|\[TOC\]$)");
    const std::string_view line = words();
    if (const std::size_t length = fence.length_at_start(line); length > 0) {
      fence_ = line.substr(0, length);
    } else if (const std::size_t marks = heading.length_at_start(line); marks > 0) {
      end_paragraph();
      const Span text{
          word_start() + marks,
          word_start() + std::max(marks, heading_end.find(line).value_or(Span{line.size()}).begin)};
      leaves_.emplace_back(std::vector{text}, MarkdownLeaf::heading);
    } else if (!paragraph_.empty() && is_in_same_block && table_rule.length_at_start(line) > 0) {
      const Span header = paragraph_.back();
      paragraph_.pop_back();
      end_paragraph();
      add_cells(header);
      starts_table_ = true;
    } else if (const std::size_t label = paragraph_.empty() ? definition.length_at_start(line) : 0;
               label > 0) {
      labels_->insert(link_label(line.substr(1, label - 3)));
      // Its address or its title may be on the next line.
      static const Pattern title(R"([ \t]*+\r?\n[ \t]*+["'(][^\n]*["')][ \t]*+\r?(?:\n|$))");
      if (label == line.size() || title.length_at_start(text_.substr(end_)) > 0)
        skipped_until_ = text_.find('\n', text_.find('\n', end_) + 1);
    } else {
      return is_rule() || (!paragraph_.empty() && underline.length_at_start(line) > 0) ||
             directive.length_at_start(line) > 0 || read_html_block();
    }
    return true;
  }

  bool read_html_block() {
    static const Pattern blank_line(R"(\n[ \t]*+\r?(?:\n|$))");
    const std::optional<Tag> tag = words().starts_with('<') ? tag_at(text_, word_start()) : std::nullopt;
    if (!tag) return false;
    const std::string name = lower_case(tag->name);
    const bool is_raw = name == "script" || name == "style" || name == "pre" || name == "textarea";
    const bool is_block = name.empty() || is_raw || html_role(name) == HtmlRole::block || name == "details" ||
                          name == "summary";
    if (!is_block && (!paragraph_.empty() || tag->span.end < end_)) return false;

    end_paragraph();
    const std::optional<Tag> close = is_raw ? closing_tag(text_, *tag) : std::nullopt;
    // Within a quotation, the marks of later lines are no part of it.
    const bool is_quoted = std::ranges::count(containers_, quotation) > 0;
    skipped_until_ = name.empty() ? tag->span.end
                     : close      ? close->span.end
                     : is_quoted  ? end_
                                  : blank_line.find(text_, end_).value_or(Span{text_.size()}).begin;
    leaves_.emplace_back(std::vector{Span{word_start(), std::max(skipped_until_, end_)}}, std::nullopt);
    return true;
  }

  void add_cells(Span row) {
    for (std::size_t start = row.begin, at = start; at <= row.end; ++at) {
      if (at < row.end && (text_[at] != '|' || (at > start && text_[at - 1] == '\\'))) continue;
      const std::string_view cell = trim_sentence(Span{start, at}.of(text_));
      const auto begin = static_cast<std::size_t>(cell.data() - text_.data());
      if (!cell.empty())
        leaves_.emplace_back(std::vector{Span{begin, begin + cell.size()}}, MarkdownLeaf::cell);
      start = at + 1;
    }
  }

  void end_paragraph() {
    if (!paragraph_.empty()) leaves_.emplace_back(std::exchange(paragraph_, {}), MarkdownLeaf::paragraph);
    is_in_table_ = std::exchange(starts_table_, false);
  }

  Splicer& splicer_;
  std::string_view text_;
  std::size_t at_ = 0;  // within the line
  std::size_t end_ = 0;
  std::size_t spare_columns_ = 0;  // of a tab that was passed in part
  std::size_t skipped_until_ = 0;
  std::vector<std::size_t> containers_;
  std::string_view fence_;
  std::vector<Span> paragraph_;
  bool starts_table_ = false;
  bool is_in_table_ = false;
  // They are read last, when all labels are known. One without a kind is HTML.
  std::vector<std::pair<std::vector<Span>, std::optional<MarkdownLeaf>>> leaves_;
  std::shared_ptr<std::set<std::string>> labels_ = std::make_shared<std::set<std::string>>();
};

}  // namespace

void read_markdown(Splicer& splicer) {
  BlockReader(splicer).read();
}

}  // namespace verto::translate
