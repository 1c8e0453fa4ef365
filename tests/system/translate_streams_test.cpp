#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "common/files.h"
#include "translate_fixture.h"

namespace verto::testing {
namespace {

class TranslateStreams : public ModelCommandTest {
 protected:
  TranslateStreams() {
    write_terse_model();
    folder_.write("in", "dog\ncat\n");
  }

  // The descriptor must not block.
  static bool has_sent(int descriptor, std::string& so_far, std::string_view wanted) {
    std::array<char, 256> buffer{};
    const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
    if (count > 0) so_far.append(buffer.data(), count);
    return so_far.find(wanted) != std::string::npos;
  }

  static std::pair<Descriptor, Descriptor> make_pipe() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
    return {Descriptor(ends[0]), Descriptor(ends[1])};
  }

  [[nodiscard]] Launch translate_between(int in, int out, Lines flags = {}) const {
    Launch connected = launch("translate", std::move(flags));
    connected.before_exec = [in, out] {
      ::dup2(in, STDIN_FILENO);
      ::dup2(out, STDOUT_FILENO);
    };
    return connected;
  }
};

TEST_F(TranslateStreams, AnswersALineTypedAtATerminalAtOnce) {
  const Descriptor keyboard(::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  ASSERT_TRUE(keyboard && ::grantpt(keyboard.get()) == 0 && ::unlockpt(keyboard.get()) == 0);
  const Descriptor terminal(::open(::ptsname(keyboard.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  Process program(translate_between(terminal.get(), terminal.get()));
  for (const char* line : {"a\n", "dog and cat\n"}) {
    std::string screen;
    write_fully(keyboard.get(), line, "terminal");
    ASSERT_TRUE(program.runs_until([&] { return has_sent(keyboard.get(), screen, "Hund\r\n"); }));
  }
  write_fully(keyboard.get(), "\x04", "terminal");
  EXPECT_TRUE(program.wait().succeeded());
}

TEST_F(TranslateStreams, AnswersAProgramThatWaitsForEachLine) {
  auto [input, requests] = make_pipe();
  const auto [answers, output] = make_pipe();
  ::fcntl(answers.get(), F_SETFL, O_NONBLOCK);
  Process program(translate_between(input.get(), output.get()));
  // The last request leaves a line unfinished, which must not hold back the one before.
  for (const auto& [request, answer] : {std::pair("\n", "\n"), {"dog\n", "Hund\n"}, {"cat\nred", "Hund\n"}}) {
    std::string received;
    write_fully(requests.get(), request, "pipe");
    ASSERT_TRUE(program.runs_until([&] { return has_sent(answers.get(), received, answer); }));
    EXPECT_EQ(received, answer);
  }
  requests = Descriptor();
  EXPECT_TRUE(program.wait().succeeded());
}

TEST_F(TranslateStreams, RefusesToOverwriteItsInputUnderAnyName) {
  std::filesystem::create_symlink("in", folder_ / "soft");
  std::filesystem::create_hard_link(folder_ / "in", folder_ / "hard");
  for (const char* output : {"in", "./in", "soft", "hard"}) {
    EXPECT_TRUE(translate("", {"-i", "in", "-o", output}).refused("output-is-input", {output}));
  }
  const Descriptor reading(::open((folder_ / "in").c_str(), O_RDONLY | O_CLOEXEC));
  const Descriptor appending(::open((folder_ / "in").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  EXPECT_TRUE(Process(translate_between(reading.get(), STDERR_FILENO, {"-o", "in"}))
                  .wait()
                  .refused("output-is-input"));
  EXPECT_TRUE(Process(translate_between(reading.get(), appending.get())).wait().refused("output-is-input"));
  EXPECT_TRUE(Process(launch("score", {"--source", "-", "--target", "in", "-o", "in"}))
                  .wait()
                  .refused("output-is-input"));
  EXPECT_EQ(folder_.read("in"), "dog\ncat\n");
}

TEST_F(TranslateStreams, LeavesTheOldOutputWhenKilled) {
  folder_.write("out", "old\n");
  const auto [input, requests] = make_pipe();
  Process program(translate_between(input.get(), STDERR_FILENO, {"-o", "out"}));
  // The second warning shows that the lines before it have been translated and written.
  for (const std::string_view line : {"standard input:2", "standard input:4"}) {
    write_fully(requests.get(), "dog\n\xff\n", "pipe");
    ASSERT_TRUE(program.runs_until([&] { return program.err_so_far().find(line) != std::string::npos; }));
  }
  program.signal(SIGKILL);
  EXPECT_EQ(program.wait().status, 128 + SIGKILL);
  EXPECT_EQ(folder_.read("out"), "old\n");
}

TEST_F(TranslateStreams, ReplacesTheTargetOfALinkAndKeepsItsPermissions) {
  namespace fs = std::filesystem;
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder_.write("results/out", "old\n"), private_file);
  fs::create_symlink("out", folder_ / "results/link");
  ASSERT_TRUE(translate("", {"-i", "in", "-o", "results/link"}).succeeded());
  EXPECT_TRUE(fs::is_symlink(folder_ / "results/link"));
  EXPECT_EQ(folder_.read("results/out"), "Hund\nHund\n");
  EXPECT_EQ(fs::status(folder_ / "results/out").permissions(), private_file);
}

TEST_F(TranslateStreams, WritesDirectlyToStandardOutputAndNamedPipes) {
  EXPECT_EQ(translate("dog\n", {"-o", "/dev/stdout"}).out, "Hund\n");
  ASSERT_EQ(::mkfifo((folder_ / "fifo").c_str(), 0600), 0);
  const Descriptor reader(::open((folder_ / "fifo").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  ASSERT_TRUE(translate("dog\n", {"-o", "fifo"}).succeeded());
  std::string received;
  EXPECT_TRUE(has_sent(reader.get(), received, "Hund\n"));
  EXPECT_TRUE(std::filesystem::is_fifo(folder_ / "fifo"));
}

TEST_F(TranslateStreams, ChecksPathsBeforeTheModel) {
  std::filesystem::remove_all(folder_ / "model");
  EXPECT_TRUE(translate("", {"-i", "lost"}).refused("file-not-found", {"lost"}));
  EXPECT_TRUE(translate("", {"-o", "nowhere/out"}).refused("write-failed", {"nowhere/out"}));
  EXPECT_TRUE(translate("", {"-o", "."}).refused("write-failed"));
  EXPECT_EQ(translate("", {"-o", "out"}).status, 2);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out"));
}

}  // namespace
}  // namespace verto::testing
