#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "convert/huggingface/byte_cursor.h"

namespace verto::convert::huggingface {

// A base model takes about 10,000.
inline constexpr std::int64_t max_pickle_instructions = 2'000'000;

// What a pickle describes. Nothing is ever called: a call is only written down.
struct PickleObject {
  enum class Kind { none, number, text, sequence, dictionary, global, call, persistent };

  Kind kind = Kind::none;
  std::int64_t number = 0;
  std::string_view text;  // also a number's bytes, and the name of a global or of what is called
  // Places in Pickle::objects, which may form cycles: a dictionary's keys and values by turns, a call's
  // arguments, or the parts of a persistent id.
  std::vector<std::size_t> items;
};

struct Pickle {
  std::vector<PickleObject> objects;  // these view the file's bytes
  std::size_t root = 0;
};

// Its message is the name, such as "posix.system".
struct ForbiddenGlobal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Reads one pickle of protocol 2 to 5, and leaves the cursor behind it. collections.OrderedDict gives a
// dictionary; any other global must be `allowed`. Throws Unreadable or ForbiddenGlobal.
Pickle read_pickle(ByteCursor& cursor, std::span<const std::string_view> allowed);

}  // namespace verto::convert::huggingface
