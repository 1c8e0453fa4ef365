#include "server/downloads.h"

#include <fmt/ranges.h>
#include <sys/random.h>
#include <array>
#include <filesystem>
#include <system_error>
#include "server/refusal.h"

namespace verto::server {

Downloads::Downloads(std::chrono::milliseconds lifetime) : lifetime_(lifetime) {
  sweeper_ = std::jthread([this](const std::stop_token& stop) {
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    while (!never.wait_for(lock, stop, lifetime_ / 60, [&] { return stop.stop_requested(); })) {
      std::erase_if(entries_, [&](const auto& entry) {
        const bool is_over = entry.second.end <= std::chrono::steady_clock::now();
        if (is_over) held_bytes_ -= entry.second.cost;
        return is_over;
      });
    }
  });
}

std::string Downloads::add(File file) {
  std::array<unsigned char, 16> random{};
  if (::getrandom(random.data(), random.size(), 0) != std::ssize(random))
    throw std::system_error(errno, std::generic_category());
  // Some clients take the kind of file from its address.
  std::string name =
      fmt::format("{:02x}{}", fmt::join(random, ""), std::filesystem::path(file.name).extension().string());
  const std::size_t cost = file.bytes.size() + 4096;
  const std::scoped_lock lock(mutex_);
  if (held_bytes_ + cost > most_bytes)
    throw Refusal(429, "Too many translated files are held; try again in a few minutes");
  entries_[name] = {std::make_shared<const File>(std::move(file)),
                    std::chrono::steady_clock::now() + lifetime_, cost};
  held_bytes_ += cost;
  return name;
}

std::shared_ptr<const Downloads::File> Downloads::find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : found->second.file;
}

}  // namespace verto::server
