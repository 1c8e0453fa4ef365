#include "pipeline/report/event_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <ctime>

namespace verto::pipeline {
namespace {

constexpr std::string_view event_file_prefix = "events.out.tfevents.";
// Readers open any file with "tfevents" in its name, as AtomicFile's temporary for an event file would have.
constexpr std::string_view draft_name = ".verto-partial-events";

void commit_draft(AtomicFile& draft, const std::filesystem::path& path) {
  draft.commit();
  std::error_code failure;
  std::filesystem::rename(path.parent_path() / draft_name, path, failure);
  if (failure) throw_write_error(path, failure.value());
}

std::string event_file_name(std::int64_t stamp) {
  return fmt::format("{}{:010}.verto", event_file_prefix, stamp);
}

std::optional<std::int64_t> stamp_of(const std::string& name) {
  if (!name.starts_with(event_file_prefix) || name.size() != event_file_name(0).size()) return std::nullopt;
  std::int64_t stamp = 0;
  std::from_chars(name.data() + event_file_prefix.size(), name.data() + name.size(), stamp);
  return name == event_file_name(stamp) ? std::optional(stamp) : std::nullopt;
}

// TensorBoard's Python reader never moves on from a file that is deleted while it is there. So a file is
// emptied first, and deleted only by a start long after.
void retire(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (!fs::is_empty(path, ignored)) {
    AtomicFile empty(path.parent_path() / draft_name);  // not truncated: a backup may hold a hard link to it
    commit_draft(empty, path);
  } else if (fs::last_write_time(path, ignored) < fs::file_time_type::clock::now() - std::chrono::hours(1)) {
    fs::remove(path, ignored);
  }
}

}  // namespace

EventFile::EventFile(const std::filesystem::path& folder) {
  create_folder(folder);
  remove_leftovers(folder);
  // Readers go by the order of names, so the new one must come last whatever the clock says.
  std::int64_t stamp = std::time(nullptr);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::optional<std::int64_t> earlier = stamp_of(entry.path().filename());
    if (!earlier) continue;
    earlier_.push_back(entry.path());
    stamp = std::max(stamp, *earlier + 1);
  }
  path_ = folder / event_file_name(stamp);
  unpublished_.emplace(folder / draft_name);
}

void EventFile::write(std::string_view events) {
  if (published_) {
    published_->append(events);
  } else {
    unpublished_->write(events);
  }
}

void EventFile::publish() {
  commit_draft(*unpublished_, path_);
  unpublished_.reset();
  published_.emplace(path_);
  for (const std::filesystem::path& path : earlier_) retire(path);
}

}  // namespace verto::pipeline
