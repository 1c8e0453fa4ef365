#include "common/io/decompression.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "verto/diagnostic.h"

namespace verto {
namespace {

using ArchiveReader = std::unique_ptr<archive, int (*)(archive*)>;

ArchiveReader new_archive_reader() {
  ArchiveReader reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  for (const auto support : {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                             archive_read_support_filter_zstd, archive_read_support_format_zip,
                             archive_read_support_format_raw, archive_read_support_format_empty}) {
    support(reader.get());
  }
  return reader;
}

// Passes over folders, and the attributes that macOS adds to an archive. Returns libarchive's status.
int next_file(archive* reader, std::string& name) {
  archive_entry* entry = nullptr;
  int status = ARCHIVE_OK;
  while ((status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK || status == ARCHIVE_WARN) {
    const char* stored = archive_entry_pathname(entry);  // null if the locale cannot spell it
    name = stored == nullptr ? "" : stored;
    if (archive_entry_filetype(entry) == AE_IFREG && !name.starts_with("__MACOSX/")) return ARCHIVE_OK;
  }
  return status;
}

class ArchiveDecompressor : public Decompressor {
 public:
  ArchiveDecompressor(RawBytes& input, std::string start) : input_(input), block_(std::move(start)) {
    require(archive_read_open(reader_.get(), this, nullptr, read_block, nullptr));
    has_ended_ = !find_file();
  }

  // The library cannot leave off in the middle of a block, so this always waits.
  Supply append_to(std::string& bytes, Wait /*wait*/) override {
    if (has_ended_) return Supply::ended;
    const std::size_t start = bytes.size();
    bytes.resize(start + RawBytes::block_bytes);
    const la_ssize_t count = archive_read_data(reader_.get(), bytes.data() + start, RawBytes::block_bytes);
    bytes.resize(start + static_cast<std::size_t>(require(count)));
    has_ended_ = count == 0;
    if (!has_ended_ || !find_file()) return Supply::more;
    throw Error(Diagnostic::error("not-text", fmt::format("{} holds more than one file", input_.name()))
                    .fixed_by("unpack it, and give the file that you mean"));
  }

 private:
  static la_ssize_t read_block(archive* /*reader*/, void* context, const void** block) {
    auto& self = *static_cast<ArchiveDecompressor*>(context);
    try {
      if (std::exchange(self.has_given_start_, true)) {
        self.block_.clear();
        self.input_.append_to(self.block_, Wait::yes);
      }
    } catch (...) {
      self.read_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
    *block = self.block_.data();
    return std::ssize(self.block_);
  }

  bool find_file() {
    std::string name;
    return require(next_file(reader_.get(), name)) == ARCHIVE_OK;
  }

  la_ssize_t require(la_ssize_t outcome) {
    if (outcome >= 0) return outcome;
    if (read_failure_) std::rethrow_exception(read_failure_);
    const char* reason = archive_error_string(reader_.get());
    throw Error(Diagnostic::error("damaged-archive", fmt::format("{} cannot be unpacked", input_.name()))
                    .at(input_.name(), reason == nullptr ? "it is cut short or damaged" : reason)
                    .fixed_by("download or compress it again"));
  }

  RawBytes& input_;
  std::string block_;
  bool has_given_start_ = false;
  bool has_ended_ = false;
  std::exception_ptr read_failure_;
  ArchiveReader reader_ = new_archive_reader();
};

// libarchive does not check gzip's checksum, and would hand over damaged text as sound.
class GzipDecompressor : public Decompressor {
 public:
  GzipDecompressor(RawBytes& input, std::string start) : input_(input), block_(std::move(start)) {
    constexpr int gzip_only = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecompressor() override { inflateEnd(&stream_); }

  Supply append_to(std::string& bytes, Wait wait) override {
    // Tools that write whole blocks pad the last member with zeros.
    if (!is_inside_member_) used_ = std::min(block_.size(), block_.find_first_not_of('\0', used_));
    const bool output_may_be_pending = is_inside_member_ && stream_.avail_out == 0;
    if (used_ == block_.size() && !output_may_be_pending) {
      block_.clear();
      used_ = 0;
      const Supply supply = input_.append_to(block_, wait);
      if (supply == Supply::ended && is_inside_member_) refuse("it is cut short");
      return supply;
    }

    const std::size_t start = bytes.size();
    bytes.resize(start + RawBytes::block_bytes);
    stream_.next_in = reinterpret_cast<Bytef*>(block_.data() + used_);
    stream_.avail_in = static_cast<uInt>(block_.size() - used_);
    stream_.next_out = reinterpret_cast<Bytef*>(bytes.data() + start);
    stream_.avail_out = RawBytes::block_bytes;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    bytes.resize(bytes.size() - stream_.avail_out);
    used_ = block_.size() - stream_.avail_in;
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      refuse("its compressed data is not as it was written");
    is_inside_member_ = status != Z_STREAM_END;
    if (!is_inside_member_) inflateReset(&stream_);
    return Supply::more;
  }

 private:
  [[noreturn]] void refuse(const std::string& fact) const {
    throw Error(Diagnostic::error("damaged-gzip", fmt::format("{} is a damaged gzip file", input_.name()))
                    .at(input_.name(), fact)
                    .fixed_by("download or compress it again"));
  }

  RawBytes& input_;
  std::string block_;
  std::size_t used_ = 0;
  bool is_inside_member_ = false;  // gzip files may be joined end to end
  z_stream stream_{};
};

}  // namespace

std::unique_ptr<Decompressor> open_decompressor(RawBytes& input, const std::string& start) {
  if (start.starts_with("\x1f\x8b")) return std::make_unique<GzipDecompressor>(input, start);
  // The library judges a copy of the start, since on the stream itself it would wait for more than a line.
  const ArchiveReader trial = new_archive_reader();
  std::string name;
  const bool is_plain =
      start.empty() ||
      (archive_read_open_memory(trial.get(), start.data(), start.size()) == ARCHIVE_OK &&
       archive_filter_count(trial.get()) == 1 && next_file(trial.get(), name) == ARCHIVE_OK &&
       archive_format(trial.get()) == ARCHIVE_FORMAT_RAW);
  return is_plain ? nullptr : std::make_unique<ArchiveDecompressor>(input, start);
}

std::vector<std::string> files_in_zip(const std::filesystem::path& path) {
  const ArchiveReader reader = new_archive_reader();
  std::vector<std::string> names;
  if (archive_read_open_filename(reader.get(), path.c_str(), RawBytes::block_bytes) != ARCHIVE_OK)
    return names;
  for (std::string name;
       next_file(reader.get(), name) == ARCHIVE_OK && archive_format(reader.get()) != ARCHIVE_FORMAT_RAW;)
    names.push_back(name);
  return names;
}

}  // namespace verto
