#include "common/io/zip_package.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <memory>
#include "common/files.h"
#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto {

ZipPackage::ZipPackage(const std::string& path, std::string form)
    : ZipPackage(path, read_file(path == "-" ? "/dev/stdin" : path, max_unpacked_bytes), std::move(form)) {}

ZipPackage::ZipPackage(std::string name, std::string_view bytes, std::string form, std::int64_t most_bytes)
    : path_(std::move(name)), form_(std::move(form)) {
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  const auto require_sound = [&](la_ssize_t outcome) {
    const char* reason = archive_error_string(reader.get());
    if (outcome < 0)
      refuse(fmt::format("it is damaged, protected by a password or no zip archive: {}",
                         reason == nullptr ? "it is cut short" : reason));
    return outcome;
  };
  archive_read_support_format_zip_seekable(reader.get());
  require_sound(archive_read_open_memory(reader.get(), bytes.data(), bytes.size()));

  std::int64_t unpacked = 0;
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    require_sound(status);
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    Part& part = parts.emplace_back(archive_entry_pathname(entry));
    std::array<char, 1 << 16> block{};
    for (la_ssize_t count = 1; count > 0; unpacked += count) {
      if (std::max(unpacked, archive_entry_size(entry)) > most_bytes || parts.size() > max_parts) {
        throw Error(Diagnostic::error("file-too-large", path_ + " is too large to hold whole")
                        .at(path_, fmt::format("unpacks to more than the limit of {} MiB or {}",
                                               most_bytes >> 20, format_count(max_parts, "part")))
                        .fixed_by("split it into several files"));
      }
      count = require_sound(archive_read_data(reader.get(), block.data(), block.size()));
      part.bytes.append(block.data(), count);
    }
  }
}

const std::string* ZipPackage::find(std::string_view name) const {
  const auto found = std::ranges::find(parts, name, &Part::name);
  return found == parts.end() ? nullptr : &found->bytes;
}

const std::string& ZipPackage::require(std::string_view name) const {
  if (find(name) == nullptr) refuse(fmt::format("it has no part {}", name));
  return *find(name);
}

std::string ZipPackage::packed() const {
  std::string bytes;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  // Only memory can run out.
  const auto require_done = [](la_ssize_t outcome) {
    if (outcome < 0) throw std::bad_alloc();
  };
  require_done(writer && entry ? archive_write_set_format_zip(writer.get()) : ARCHIVE_FATAL);
  archive_write_set_bytes_per_block(writer.get(), 0);
  const auto append = [](archive*, void* to, const void* block, std::size_t size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(block), size);
    return static_cast<la_ssize_t>(size);
  };
  require_done(archive_write_open(writer.get(), &bytes, nullptr, append, nullptr));
  for (const Part& part : parts) {
    archive_entry_set_pathname(entry.get(), part.name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), std::ssize(part.bytes));
    require_done(archive_write_header(writer.get(), entry.get()));
    require_done(archive_write_data(writer.get(), part.bytes.data(), part.bytes.size()));
  }
  require_done(archive_write_close(writer.get()));
  return bytes;
}

void ZipPackage::refuse(const std::string& fact) const {
  throw Error(Diagnostic::error("malformed-document", fmt::format("{} cannot be read as {}", path_, form_))
                  .at(path_, fact)
                  .fixed_by(fmt::format(
                      "open it in an office program, and save it again as {}, without a password", form_)));
}

}  // namespace verto
