#include "common/io/line_reader.h"

#include <unistd.h>

#include <array>

#include "common/files.h"
#include "common/safe_write.h"
#include "saved_text.h"

namespace verto::testing {
namespace {

using namespace std::string_literals;
using Lines = std::vector<std::string>;

// Each invalid line reads as "invalid".
Lines lines_in(std::string_view bytes, const std::string& encoding = "utf-8") {
  Scratch folder;
  LineReader reader(folder.write("text", bytes), encoding);
  Lines lines;
  while (const auto line = reader.next()) {
    lines.emplace_back(line->is_valid ? line->text : "invalid");
    EXPECT_EQ(line->number, std::ssize(lines));
  }
  return lines;
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe(ends.data()), 0);
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
  }
  [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(read_end.get()); }
  void write(std::string_view bytes) const { write_fully(write_end.get(), bytes, "pipe"); }

  Descriptor read_end;
  Descriptor write_end;
};

TEST(LineReader, OnlyLineFeedEndsALine) {
  EXPECT_EQ(lines_in("a\rb\nc\0d\r\n\ne\u0085f\u2028g\th"s),
            (Lines{"a\rb", "invalid", "", "e\u0085f\u2028g\th"}));
  EXPECT_EQ(lines_in(""), Lines{});
  EXPECT_EQ(lines_in("\n"), Lines{""});
}

TEST(LineReader, EveryWayOfSavingGivesTheSameLines) {
  Lines lines;  // enough for characters to straddle the blocks that are read
  for (int i = 0; i < 9000; ++i) lines.push_back("Grüße 😀 上海 " + std::to_string(i));
  const std::string text = join_lines(lines);
  const std::string marked = "\ufeff" + replaced(text, "\n", "\r\n");
  for (const char* encoding : {"utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"}) {
    EXPECT_TRUE(lines_in(encoded(marked, encoding), "latin1") == lines) << encoding;
    EXPECT_TRUE(lines_in(gzipped(encoded(text, encoding)), encoding) == lines) << encoding;
  }
  EXPECT_TRUE(lines_in(encoded(text, "gb18030"), "GB18030") == lines);
  EXPECT_TRUE(lines_in(gzipped(text.substr(0, 1001)) + gzipped(text.substr(1001)) + "\0\0\0"s) == lines);
}

TEST(LineReader, BadBytesSpoilOnlyTheirLine) {
  EXPECT_EQ(lines_in("a\ncaf\xe9\nb\n"), (Lines{"a", "invalid", "b"}));
  EXPECT_EQ(lines_in("a\ncaf\xe9\nb\n", "latin-1"), (Lines{"a", "café", "b"}));
  EXPECT_EQ(lines_in("a\n\x82\nb\n\x82", "shift_jis"), (Lines{"a", "invalid", "b", "invalid"}));
  EXPECT_EQ(lines_in("\xff\xfe\x00\xd8\n\0b\0\n\0"s), (Lines{"invalid", "b"}));
}

TEST(LineReader, DamagedGzipIsNeverAShortFile) {
  const std::string packed = gzipped("one line\nand another\n");
  for (std::size_t size = 2; size < packed.size(); ++size) {
    EXPECT_TRUE(refuses([&] { lines_in(packed.substr(0, size)); }, "damaged-gzip", {"cut short"})) << size;
  }
  std::string flipped = packed;
  flipped[packed.size() - 6] ^= 1;
  EXPECT_TRUE(refuses([&] { lines_in(flipped); }, "damaged-gzip"));
  EXPECT_TRUE(refuses([&] { lines_in(packed + "more text\n"); }, "damaged-gzip"));
}

TEST(LineReader, ReadsEveryCompressionAndNoticesItsDamage) {
  Lines lines;
  for (int i = 0; i < 20'000; ++i) lines.push_back("Grüße " + std::to_string(i * 7919));
  for (const char* name : {"a.gz", "a.bz2", "a.xz", "a.zst", "a.zip"}) {
    std::string packed = compressed(join_lines(lines), name);
    EXPECT_TRUE(lines_in(packed) == lines) << name;
    EXPECT_EQ(lines_in(compressed("", name)), Lines{}) << name;
    EXPECT_THROW(lines_in(packed.substr(0, packed.size() / 2)), Error) << name;
    packed[packed.size() / 2] ^= 4;
    EXPECT_THROW(lines_in(packed), Error) << name;
  }
}

TEST(LineReader, NamesWhatItCannotRead) {
  EXPECT_TRUE(refuses([] { lines_in("PK\x03\x04...."); }, "damaged-archive"));
  EXPECT_TRUE(refuses([] { lines_in("BZh91AY&SY...."); }, "damaged-archive"));
  Scratch folder;
  for (const std::string extension : {".xlsx", ".pdf", ".parquet", ".tar"})
    EXPECT_TRUE(
        refuses([&] { LineReader(folder.write("a" + extension + ".gz", "")); }, "not-text", {extension}));
  EXPECT_TRUE(refuses([] { lines_in("one\rtwo\rthree\r"); }, "cr-line-ends"));
  EXPECT_TRUE(refuses([] { lines_in("a", "utf-9"); }, "unknown-encoding", {"utf-9"}));
  EXPECT_TRUE(refuses([] { lines_in(encoded("one\n", "utf-16le"), "utf-16"); }, "wrong-encoding", {"mark"}));
  EXPECT_EQ(lines_in(encoded("one\ntwo", "utf-16le")), (Lines{"invalid", "invalid"}));
}

TEST(LineReader, RefusesALinePastTheLimit) {
  const std::string longest(max_line_bytes, 'a');
  EXPECT_EQ(lines_in("b\n" + longest + "\nc").size(), 3);
  EXPECT_TRUE(refuses([&] { lines_in("b\n" + longest + "a\n"); }, "line-too-long", {"text:2", "1,048,576"}));
  EXPECT_TRUE(refuses([] { LineReader("/dev/zero").next(); }, "line-too-long"));
}

TEST(LineReader, HandsOverALineAsSoonAsItIsComplete) {
  Pipe pipe;
  LineReader reader(pipe.path());
  EXPECT_FALSE(reader.is_ready());
  pipe.write("\nb");
  EXPECT_EQ(reader.next()->text, "");
  EXPECT_FALSE(reader.is_ready());
  pipe.write("c\nd");
  EXPECT_TRUE(reader.is_ready());
  EXPECT_EQ(reader.next()->text, "bc");
  EXPECT_FALSE(reader.fraction_read());
  pipe.write_end = Descriptor();
  EXPECT_TRUE(reader.is_ready());
  EXPECT_EQ(reader.next()->text, "d");
  EXPECT_FALSE(reader.next());
}

TEST(LineReader, ReadsAPipeThatDeliversOneByteAtATime) {
  Pipe pipe;
  LineReader reader(pipe.path());
  Lines lines;
  for (const char byte : gzipped(encoded("\ufeffä😀\nb\n", "utf-16le"))) {
    pipe.write({&byte, 1});
    while (reader.is_ready()) lines.emplace_back(reader.next()->text);
  }
  EXPECT_EQ(lines, (Lines{"ä😀", "b"}));
}

TEST(LineReader, TheFractionReadIsOfTheLinesGivenOut) {
  Scratch folder;
  LineReader reader(folder.write_lines("text", Lines(20'000, "123456789")));
  while (const auto line = reader.next()) {
    ASSERT_NEAR(*reader.fraction_read(), static_cast<double>(line->number) / 20'000, 1e-9);
  }
}

}  // namespace
}  // namespace verto::testing
