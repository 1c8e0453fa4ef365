#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

namespace verto::server {

// Translated files, until they are fetched. They are kept in memory only, for a short time, under random
// names.
class Downloads {
 public:
  static constexpr std::size_t most_bytes = 512 << 20;

  struct File {
    std::string name;  // to save it under
    std::string bytes;
  };

  explicit Downloads(std::chrono::milliseconds lifetime = std::chrono::minutes(10));

  // Returns the random name. Throws Refusal if too much is waiting to be fetched.
  std::string add(File file);
  [[nodiscard]] std::shared_ptr<const File> find(const std::string& name) const;  // null if there is none

 private:
  struct Entry {
    std::shared_ptr<const File> file;
    std::chrono::steady_clock::time_point end;
    std::size_t cost = 0;
  };

  std::chrono::milliseconds lifetime_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::size_t held_bytes_ = 0;
  std::jthread sweeper_;
};

}  // namespace verto::server
