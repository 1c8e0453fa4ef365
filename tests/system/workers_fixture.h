#pragma once

#include <gtest/gtest.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "support/runs.h"

namespace verto::testing {

// mpirun listens on every interface and cannot be told not to, so it gets a network that has only loopback.
// Runs in the child, which it ends if that cannot be had.
inline void keep_mpi_on_loopback() {
  if (::unshare(CLONE_NEWNET) != 0) {
    const std::string user = std::to_string(::getuid());
    if (::unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) ::_exit(EXIT_FAILURE);
    std::ofstream("/proc/self/uid_map") << user + " " + user + " 1";
  }
  ifreq loopback{.ifr_ifrn = {"lo"}};
  loopback.ifr_flags = IFF_UP;
  if (::ioctl(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback) != 0)
    ::_exit(EXIT_FAILURE);
  ::setenv("OMPI_MCA_pml", "ob1", 1);
  ::setenv("OMPI_MCA_btl", "self,sm", 1);
  ::setenv("OMPI_MCA_mpi_yield_when_idle", "1", 1);
}

// The tiny run, under a real mpirun.
class SeveralWorkers : public ::testing::Test {
 protected:
#ifdef VERTO_MPIRUN
  static constexpr std::string_view mpirun = VERTO_MPIRUN;
#else
  static constexpr std::string_view mpirun = "";
#endif

  void SetUp() override {
    if (mpirun.empty()) GTEST_SKIP() << "this build has no MPI";
    if (Process({.command = {"true"}, .before_exec = keep_mpi_on_loopback}).wait().status != 0) {
      GTEST_SKIP() << "no network namespace can be made here to keep mpirun on loopback";
    }
    write_tiny_run(folder_);
  }

  // Each worker is `script`, in which "$@" is the command. One worker is a plain process.
  [[nodiscard]] Launch launch(int workers, const std::vector<std::string>& settings,
                              const char* script = R"(echo $$ > pid.$PMIX_RANK; exec "$@")") const {
    Launch launch = launch_on_config(folder_, "train", settings);
    if (workers == 1) return launch;
    launch.command.insert(launch.command.begin(),
                          {std::string(mpirun), "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
                           "--timeout", "120", "-n", std::to_string(workers), "sh", "-c", script, "sh"});
    launch.before_exec = keep_mpi_on_loopback;
    return launch;
  }

  [[nodiscard]] Outcome train(int workers, const std::vector<std::string>& settings) const {
    return Process(launch(workers, settings)).wait();
  }

  [[nodiscard]] pid_t worker_id(int rank) const {
    return std::stoi(folder_.read("pid." + std::to_string(rank)));
  }

  Scratch folder_;
};

}  // namespace verto::testing
