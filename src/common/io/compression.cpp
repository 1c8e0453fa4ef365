#include "common/io/compression.h"

#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <map>
#include <stdexcept>

#include "common/letter_case.h"

namespace verto {
namespace {

class ArchiveCompressor : public Compressor {
 public:
  ArchiveCompressor(int filter, const std::filesystem::path& name, Sink sink) : sink_(std::move(sink)) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    if (!writer_ || !entry) throw std::bad_alloc();
    require(archive_write_add_filter(writer_.get(), filter));
    require(archive_write_set_format(
        writer_.get(), filter == ARCHIVE_FILTER_NONE ? ARCHIVE_FORMAT_ZIP : ARCHIVE_FORMAT_RAW));
    require(archive_write_set_bytes_in_last_block(writer_.get(), 1));  // no padding
    require(archive_write_open(writer_.get(), this, nullptr, take_block, nullptr));
    archive_entry_set_pathname(entry.get(), name.stem().c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    require(archive_write_header(writer_.get(), entry.get()));
  }

  // Freeing the writer would otherwise end the stream, as if it were whole.
  ~ArchiveCompressor() override {
    sink_ = [](std::string_view) {};
  }

  void write(std::string_view bytes) override {
    require(archive_write_data(writer_.get(), bytes.data(), bytes.size()));
  }
  void finish() override { require(archive_write_close(writer_.get())); }

 private:
  static la_ssize_t take_block(archive* /*writer*/, void* context, const void* block, std::size_t size) {
    auto& self = *static_cast<ArchiveCompressor*>(context);
    try {
      self.sink_({static_cast<const char*>(block), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      self.write_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  void require(la_ssize_t outcome) const {
    if (write_failure_) std::rethrow_exception(write_failure_);
    if (outcome >= ARCHIVE_WARN) return;
    const char* reason = archive_error_string(writer_.get());
    throw std::runtime_error(std::string("cannot compress: ") +
                             (reason == nullptr ? "no reason given" : reason));
  }

  Sink sink_;
  std::exception_ptr write_failure_;
  std::unique_ptr<archive, int (*)(archive*)> writer_{archive_write_new(), archive_write_free};
};

}  // namespace

std::unique_ptr<Compressor> Compressor::for_file(const std::filesystem::path& name, Sink sink) {
  static const std::map<std::string, int> filters{{".gz", ARCHIVE_FILTER_GZIP},
                                                  {".bz2", ARCHIVE_FILTER_BZIP2},
                                                  {".xz", ARCHIVE_FILTER_XZ},
                                                  {".zst", ARCHIVE_FILTER_ZSTD},
                                                  {".zip", ARCHIVE_FILTER_NONE}};
  const auto filter = filters.find(lower_case(name.extension().string()));
  return filter == filters.end() ? nullptr
                                 : std::make_unique<ArchiveCompressor>(filter->second, name, std::move(sink));
}

}  // namespace verto
