#include "convert/huggingface/zip_archive.h"

#include <fmt/format.h>
#include <zlib.h>

#include "common/text.h"
#include "convert/huggingface/byte_cursor.h"

namespace verto::huggingface {
namespace {

// Records and their fields are those of PKWARE's APPNOTE.TXT, section 4.3.

struct ZipDirectory {
  std::uint64_t entries = 0;
  std::uint64_t offset = 0;
};

struct ZipEntry {
  std::string_view name;
  std::uint64_t method = 0;
  std::uint64_t checksum = 0;
  std::uint64_t stored_size = 0;
  std::uint64_t size = 0;
  std::uint64_t header_offset = 0;
};

// Also skips the `unneeded` bytes that follow.
void take_signature(ByteCursor& cursor, std::string_view signature, std::uint64_t unneeded) {
  if (cursor.take(signature.size()) != signature) throw Unreadable("is a damaged zip archive");
  cursor.take(unneeded);
}

ZipDirectory find_directory(std::string_view archive) {
  constexpr std::size_t end_record_and_comment = 22 + 0xffff;
  constexpr std::size_t locator_bytes = 20;
  const std::size_t tail = archive.size() - std::min(archive.size(), end_record_and_comment);
  const std::size_t found = archive.substr(tail).rfind("PK\5\6");
  if (found == std::string_view::npos) throw Unreadable("is cut short: its zip archive has no end");
  const std::size_t end = tail + found;
  if (end < locator_bytes || !archive.substr(end - locator_bytes).starts_with("PK\6\7")) {
    return {ByteCursor(archive, end + 10).number(2), ByteCursor(archive, end + 16).number(4)};
  }
  ByteCursor zip64(archive, ByteCursor(archive, end - locator_bytes + 8).number(8));
  take_signature(zip64, "PK\6\6", 28);
  const std::uint64_t entries = zip64.number(8);
  zip64.take(8);
  return {entries, zip64.number(8)};
}

// A field that is all ones has its true value in the Zip64 block.
void read_large_fields(ByteCursor extras, ZipEntry& entry) {
  while (!extras.rest().empty()) {
    const bool is_zip64 = extras.number(2) == 1;
    ByteCursor block(extras.take(extras.number(2)));
    for (std::uint64_t* field : {&entry.size, &entry.stored_size, &entry.header_offset}) {
      if (is_zip64 && *field == 0xffffffff) *field = block.number(8);
    }
  }
}

ZipEntry take_entry(ByteCursor& directory) {
  take_signature(directory, "PK\1\2", 6);
  ZipEntry entry{.method = directory.number(2)};
  directory.take(4);
  entry.checksum = directory.number(4);
  entry.stored_size = directory.number(4);
  entry.size = directory.number(4);
  const std::uint64_t name_bytes = directory.number(2);
  const std::uint64_t extra_bytes = directory.number(2);
  const std::uint64_t comment_bytes = directory.number(2);
  directory.take(8);
  entry.header_offset = directory.number(4);
  entry.name = directory.take(name_bytes);
  read_large_fields(ByteCursor(directory.take(extra_bytes)), entry);
  directory.take(comment_bytes);
  return entry;
}

std::string_view contents_of(const ZipEntry& entry, std::string_view archive) {
  if (entry.method != 0)
    throw Unreadable(
        fmt::format("holds {} compressed, so it is not as torch.save wrote it", quote(entry.name)));
  ByteCursor cursor(archive, entry.header_offset);
  take_signature(cursor, "PK\3\4", 22);
  const std::uint64_t name_bytes = cursor.number(2);
  cursor.take(name_bytes + cursor.number(2));
  const std::string_view contents = cursor.take(entry.stored_size);
  // PyTorch can be told to leave the checksums at zero.
  if (entry.checksum != 0 &&
      entry.checksum != ::crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), contents.size())) {
    throw Unreadable(fmt::format("holds {}, which does not match its checksum", quote(entry.name)));
  }
  return contents;
}

}  // namespace

std::map<std::string_view, std::string_view> read_stored_entries(std::string_view archive) {
  const ZipDirectory directory = find_directory(archive);
  ByteCursor cursor(archive, directory.offset);
  std::map<std::string_view, std::string_view> entries;
  std::uint64_t unclaimed = archive.size();  // so that entries which overlap cannot multiply the work
  for (std::uint64_t index = 0; index < directory.entries; ++index) {
    const ZipEntry entry = take_entry(cursor);
    if (entry.stored_size > unclaimed) throw Unreadable("is a zip archive that lists more than it holds");
    unclaimed -= entry.stored_size;
    entries[entry.name] = contents_of(entry, archive);
  }
  return entries;
}

}  // namespace verto::huggingface
