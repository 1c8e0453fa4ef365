#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "system/train_fixture.h"

namespace verto::testing {
namespace {

// A pseudo-terminal for a program's standard error alone.
class PseudoTerminal {
 public:
  PseudoTerminal() : master_(::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
    ::unlockpt(master_.get());
    slave_ = Descriptor(::open(::ptsname(master_.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  }

  explicit operator bool() const { return static_cast<bool>(slave_); }

  [[nodiscard]] Launch attached(Launch launch) const {
    launch.before_exec = [this] { ::dup2(slave_.get(), STDERR_FILENO); };
    launch.command.insert(launch.command.begin(), {"env", "TERM=xterm"});
    return launch;
  }

  void resize(unsigned short columns) const {
    const winsize size{24, columns, 0, 0};
    ::ioctl(master_.get(), TIOCSWINSZ, &size);
  }

  const std::string& received() {
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = ::read(master_.get(), buffer.data(), buffer.size())) > 0;) {
      received_.append(buffer.data(), count);
    }
    return received_;
  }

  // Empty until a whole one has been drawn.
  std::string last_bar() {
    const std::size_t start = received().rfind("  training [");
    const std::size_t end = received_.find('\r', start);
    return end == std::string::npos ? "" : received_.substr(start, end - start);
  }

 private:
  Descriptor master_;
  Descriptor slave_;
  std::string received_;
};

using OnATerminal = TrainFixture;

TEST_F(OnATerminal, TheBarFollowsTheWindowAndIsErasedAtTheEnd) {
  PseudoTerminal terminal;
  if (!terminal) GTEST_SKIP() << "this machine has no pseudo-terminals";
  terminal.resize(160);
  Process process(terminal.attached(
      launch_on_config(folder_, "train",
                       {"train.max_steps=1000000", "train.valid_every=1000000", "train.log_every=1000000"})));
  ASSERT_TRUE(process.runs_until([&] { return terminal.last_bar().ends_with("tokens/s"); }));
  EXPECT_GT(terminal.last_bar().size(), 80);

  terminal.resize(40);
  ASSERT_TRUE(process.runs_until([&] { return terminal.last_bar().ends_with(" left"); }));
  EXPECT_LT(terminal.last_bar().size(), 40);

  process.signal(SIGINT);
  static_cast<void>(process.runs_until([&] { return terminal.received().empty(); }));
  EXPECT_EQ(process.wait().status, 128 + SIGINT);
  EXPECT_TRUE(mentions(terminal.received(), {"\r\033[Jstopped on request"}));
  EXPECT_TRUE(terminal.received().ends_with("to go on\r\n"));
}

}  // namespace
}  // namespace verto::testing
