#include "common/io/line_output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "verto/diagnostic.h"

namespace verto {
namespace {

bool names_standard_stream(const std::string& path) {
  return path.empty() || path == "-";
}

std::optional<struct stat> status_of(const std::string& path, int standard_stream) {
  struct stat status{};
  const int outcome =
      names_standard_stream(path) ? ::fstat(standard_stream, &status) : ::stat(path.c_str(), &status);
  return outcome == 0 ? std::optional(status) : std::nullopt;
}

void refuse_overwriting(const std::string& name, const struct stat& output,
                        const std::vector<std::string>& inputs) {
  for (const std::string& path : inputs) {
    const auto input = status_of(path, STDIN_FILENO);
    if (!input || input->st_dev != output.st_dev || input->st_ino != output.st_ino) continue;
    throw Error(Diagnostic::error("output-is-input", "the output would overwrite the input")
                    .at(names_standard_stream(path) ? "standard input" : path, "is read")
                    .at(name, "is the same file")
                    .fixed_by("write to another file"));
  }
}

bool names_own_descriptor(const std::filesystem::path& path) {
  return is_same_file(path.parent_path(), "/proc/self/fd");
}

// The target need not exist. Stops at a descriptor's name, where /dev/stdout leads.
std::filesystem::path follow_links(std::filesystem::path path) {
  constexpr int most_links = 40;
  for (int followed = 0; followed < most_links; ++followed) {
    std::error_code not_a_link;
    const std::filesystem::path target = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link || names_own_descriptor(path)) return path;
    path = path.parent_path() / target;
  }
  throw_write_error(path, ELOOP);
}

}  // namespace

LineOutput::LineOutput(const std::string& path, const std::vector<std::string>& inputs)
    : name_(names_standard_stream(path) ? "standard output" : path) {
  const auto existing = status_of(path, STDOUT_FILENO);
  const bool is_regular = existing && S_ISREG(existing->st_mode);
  if (is_regular) refuse_overwriting(name_, *existing, inputs);

  // A descriptor is copied, not opened anew, so that writes continue from the shell's place in the file.
  if (names_standard_stream(path)) {
    direct_ = Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (const auto target = follow_links(path);
             existing && names_own_descriptor(target) && !S_ISDIR(existing->st_mode)) {
    direct_ = Descriptor(::fcntl(std::stoi(target.filename()), F_DUPFD_CLOEXEC, 0));
  } else if (existing && !is_regular) {
    direct_ = Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    // A rename would replace even a file that is protected against writing.
    if (::access(target.c_str(), W_OK) != 0 && errno != ENOENT) throw_write_error(name_, errno);
    file_.emplace(target);
  }
  if (!file_ && !direct_) throw_write_error(name_, errno);
  compressor_ = Compressor::for_file(path, [this](std::string_view bytes) { put(bytes); });
}

void LineOutput::put(std::string_view bytes) {
  if (file_) {
    file_->write(bytes);
  } else {
    write_fully(direct_.get(), bytes, name_);
  }
}

void LineOutput::write_line(std::string_view line) {
  pending_.append(line);
  write("\n");
}

void LineOutput::write(std::string_view bytes) {
  constexpr std::size_t most_pending_bytes = 1 << 16;
  pending_.append(bytes);
  if (pending_.size() > most_pending_bytes) flush();
}

void LineOutput::flush() {
  if (compressor_) {
    compressor_->write(pending_);
  } else {
    put(pending_);
  }
  pending_.clear();
}

void LineOutput::commit() {
  flush();
  if (compressor_) compressor_->finish();
  if (file_) file_->commit();
}

}  // namespace verto
