#include "convert/huggingface/pickle.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "common/text.h"

namespace verto::convert::huggingface {
namespace {

constexpr std::string_view ordered_dictionary = "collections.OrderedDict";

// Comments give each instruction's name in Python's pickletools.
class Unpickler {
 public:
  Unpickler(ByteCursor& cursor, std::span<const std::string_view> allowed)
      : cursor_(cursor), allowed_(allowed) {}

  Pickle read() {
    for (std::int64_t count = 0; count < max_pickle_instructions; ++count) {
      const std::uint64_t code = cursor_.number(1);
      if (code == '.') {  // STOP
        const std::size_t root = pop();
        return {std::move(objects_), root};
      }
      if (!make_value(code) && !make_container(code) && !make_reference(code) && !keep_books(code))
        throw Unreadable(
            fmt::format("holds the pickle instruction {:#04x}, which no saved weights need", code));
    }
    throw Unreadable("holds a pickle above the limit of " +
                     format_count(max_pickle_instructions, "instruction"));
  }

 private:
  using Kind = PickleObject::Kind;
  using Places = std::vector<std::size_t>;

  // Each of these four returns whether the instruction was one of its own.

  // clang-format off
  bool make_value(std::uint64_t code) {
    switch (code) {
      case 'N': return push({});                                          // NONE
      case 'G': return push({.text = cursor_.take(8)});                   // BINFLOAT, of which no value is needed
      case 0x88: return push({Kind::number, 1});                          // NEWTRUE
      case 0x89: return push({Kind::number, 0});                          // NEWFALSE
      case 'K': return push({Kind::number, unsigned_number(1)});          // BININT1
      case 'M': return push({Kind::number, unsigned_number(2)});          // BININT2
      case 'J': return push_signed(cursor_.take(4));                      // BININT
      case 0x8a: return push_signed(cursor_.take(cursor_.number(1)));     // LONG1
      case 'U': case 0x8c: return push_text(1);                           // SHORT_BINSTRING, SHORT_BINUNICODE
      case 'T': case 'X': return push_text(4);                            // BINSTRING, BINUNICODE
      default: return false;
    }
  }

  bool make_container(std::uint64_t code) {
    switch (code) {
      case '}': return push({Kind::dictionary});                                                  // EMPTY_DICT
      case ']': case ')': return push({Kind::sequence});                                          // EMPTY_LIST, EMPTY_TUPLE
      case 't': return push({.kind = Kind::sequence, .items = pop_to_mark()});                    // TUPLE
      case 0x85: case 0x86: case 0x87: return push({.kind = Kind::sequence, .items = pop(code - 0x84)});  // TUPLE1 to 3
      case 'a': return extend(Kind::sequence, pop(1));                                            // APPEND
      case 'e': return extend(Kind::sequence, pop_to_mark());                                     // APPENDS
      case 's': return extend(Kind::dictionary, pop(2));                                          // SETITEM
      case 'u': return extend(Kind::dictionary, pop_to_mark());                                   // SETITEMS
      default: return false;
    }
  }

  bool make_reference(std::uint64_t code) {
    switch (code) {
      case 'c': return push_written_global();                                                     // GLOBAL
      case 0x93: return push_stacked_global();                                                    // STACK_GLOBAL
      case 'R': return push_call();                                                               // REDUCE
      case 'Q': return push({.kind = Kind::persistent, .items = pop_arguments()});                // BINPERSID
      default: return false;
    }
  }

  bool keep_books(std::uint64_t code) {
    switch (code) {
      case 0x80: cursor_.take(1); break;                                  // PROTO
      case 0x95: cursor_.take(8); break;                                  // FRAME
      case '(': marks_.push_back(stack_.size()); break;                   // MARK
      case 'b': pop(); break;                                             // BUILD: attributes are not needed
      case 'q': remember(cursor_.number(1)); break;                       // BINPUT
      case 'r': remember(cursor_.number(4)); break;                       // LONG_BINPUT
      case 0x94: remember(memo_.size()); break;                           // MEMOIZE
      case 'h': recall(cursor_.number(1)); break;                         // BINGET
      case 'j': recall(cursor_.number(4)); break;                         // LONG_BINGET
      default: return false;
    }
    return true;
  }
  // clang-format on

  static void require(bool holds) {
    if (!holds) throw Unreadable("holds a malformed pickle");
  }

  std::int64_t unsigned_number(std::size_t bytes) { return static_cast<std::int64_t>(cursor_.number(bytes)); }

  bool push(PickleObject object) {
    stack_.push_back(objects_.size());
    objects_.push_back(std::move(object));
    return true;
  }

  bool push_text(std::size_t length_bytes) {
    return push({.kind = Kind::text, .text = cursor_.take(cursor_.number(length_bytes))});
  }

  // In two's complement. One that passes 64 bits keeps only its bytes.
  bool push_signed(std::string_view bytes) {
    if (bytes.size() > 8) return push({.text = bytes});
    if (bytes.empty()) return push({Kind::number, 0});
    const std::size_t spare_bits = 64 - (8 * bytes.size());
    const auto at_top = static_cast<std::int64_t>(ByteCursor(bytes).number(bytes.size()) << spare_bits);
    return push({Kind::number, at_top >> spare_bits});
  }

  bool push_global(std::string_view module, std::string_view name) {
    constexpr std::size_t longest = 200;
    const std::string full_name = fmt::format("{}.{}", module.substr(0, longest), name.substr(0, longest));
    const auto found = std::ranges::find(allowed_, full_name);
    if (found == allowed_.end() && full_name != ordered_dictionary) throw ForbiddenGlobal(full_name);
    return push({.kind = Kind::global, .text = found == allowed_.end() ? ordered_dictionary : *found});
  }

  std::string_view take_line() {
    const std::string_view line = cursor_.take(cursor_.rest().find('\n'));
    cursor_.take(1);
    return line;
  }

  bool push_written_global() {
    const std::string_view module = take_line();
    return push_global(module, take_line());
  }

  bool push_stacked_global() {
    const Places names = pop(2);
    return push_global(objects_[names[0]].text, objects_[names[1]].text);
  }

  bool push_call() {
    Places arguments = pop_arguments();
    const PickleObject& callee = objects_[pop()];
    require(callee.kind == Kind::global);
    if (callee.text != ordered_dictionary) return push({Kind::call, 0, callee.text, std::move(arguments)});
    require(arguments.empty());
    return push({Kind::dictionary});
  }

  bool extend(Kind kind, const Places& items) {
    require(!stack_.empty());
    PickleObject& container = objects_[stack_.back()];
    require(container.kind == kind && (kind == Kind::sequence || items.size() % 2 == 0));
    container.items.insert(container.items.end(), items.begin(), items.end());
    return true;
  }

  Places pop(std::size_t count) {
    require(count <= stack_.size());
    Places top(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return top;
  }

  std::size_t pop() { return pop(1).front(); }

  Places pop_to_mark() {
    require(!marks_.empty() && marks_.back() <= stack_.size());
    Places items = pop(stack_.size() - marks_.back());
    marks_.pop_back();
    return items;
  }

  // A copy, since the memo may hold the tuple too. The limit keeps memory in proportion to the instructions.
  Places pop_arguments() {
    constexpr std::size_t most_arguments = 8;
    const PickleObject& tuple = objects_[pop()];
    require(tuple.kind == Kind::sequence && tuple.items.size() <= most_arguments);
    return tuple.items;
  }

  void remember(std::uint64_t key) {
    require(!stack_.empty() && key < max_pickle_instructions);
    memo_[key] = stack_.back();
  }

  void recall(std::uint64_t key) {
    require(memo_.contains(key));
    stack_.push_back(memo_[key]);
  }

  ByteCursor& cursor_;
  std::span<const std::string_view> allowed_;
  std::vector<PickleObject> objects_;
  Places stack_;
  std::vector<std::size_t> marks_;  // heights of the stack
  std::unordered_map<std::uint64_t, std::size_t> memo_;
};

}  // namespace

Pickle read_pickle(ByteCursor& cursor, std::span<const std::string_view> allowed) {
  return Unpickler(cursor, allowed).read();
}

}  // namespace verto::convert::huggingface
