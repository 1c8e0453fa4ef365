#pragma once

#include <fmt/format.h>
#include <sys/stat.h>
#include <algorithm>
#include <ctime>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace verto::translate {

// The last few values that were made from files. Safe to use from many threads.
template <typename Value>
class FileCache {
 public:
  // `key` is whatever else `make` goes by.
  std::shared_ptr<const Value> get(const std::vector<std::string>& files, std::string key, const auto& make) {
    for (const std::string& file : files) {
      struct stat status{};
      // A file's clock is coarse, so one that has just changed may change again unnoticed.
      if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
          std::abs(std::time(nullptr) - status.st_ctime) <= 2)
        return std::make_shared<const Value>(make());
      key += fmt::format(" {} {} {} {}", status.st_dev, status.st_ino, status.st_size, status.st_ctime);
    }
    std::unique_lock lock(mutex_);
    if (const auto found = std::ranges::find(entries_, key, &Entry::first); found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
      return found->second;
    }
    lock.unlock();  // reading may take long, and others' files are at hand
    auto value = std::make_shared<const Value>(make());
    lock.lock();
    entries_.remove_if([&](const Entry& entry) { return entry.first == key; });
    entries_.emplace_front(key, value);
    if (entries_.size() > most_entries) entries_.pop_back();
    return value;
  }

 private:
  using Entry = std::pair<std::string, std::shared_ptr<const Value>>;
  static constexpr std::size_t most_entries = 8;

  std::mutex mutex_;
  std::list<Entry> entries_;  // the last used first
};

}  // namespace verto::translate
