#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <thread>

namespace verto::testing {

// Serves a folder over HTTP on the loopback address.
class FileServer {
 public:
  explicit FileServer(std::filesystem::path folder);
  FileServer(const FileServer&) = delete;
  FileServer& operator=(const FileServer&) = delete;
  ~FileServer();

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] int requests() const { return requests_; }

 private:
  void answer(int connection);

  std::filesystem::path folder_;
  int listener_;
  std::string url_;
  std::atomic<int> requests_ = 0;
  std::thread thread_;
};

}  // namespace verto::testing
