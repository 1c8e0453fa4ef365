#include "common/io/transcoder.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto {

Decoder::Decoder(const std::string& encoding, const std::string& origin) : converter_(nullptr, ucnv_close) {
  UErrorCode status = U_ZERO_ERROR;
  if (!encoding.empty()) converter_.reset(ucnv_open(encoding.c_str(), &status));
  if (!converter_) {
    throw Error(Diagnostic::error("unknown-encoding", fmt::format("{} is not an encoding", quote(encoding)))
                    .at(origin, "names it")
                    .fixed_by("give a name such as utf-8, utf-16le, windows-1252, gb18030 or shift_jis"));
  }
  ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
}

void Decoder::append_decoded(std::string_view bytes, bool are_last, std::string& text) {
  // Room for the most that any encoding yields, so that no surrogate pair is split.
  units_.resize(4 * bytes.size() + 64);
  const char* next = bytes.data();
  const char* const end = next + bytes.size();
  while (true) {
    UErrorCode status = U_ZERO_ERROR;
    char16_t* filled = units_.data();
    ucnv_toUnicode(converter_.get(), &filled, units_.data() + units_.size(), &next, end, nullptr,
                   static_cast<UBool>(are_last), &status);
    icu::UnicodeString(false, units_.data(), static_cast<std::int32_t>(filled - units_.data()))
        .toUTF8String(text);
    if (U_SUCCESS(status)) return;
    if (status != U_BUFFER_OVERFLOW_ERROR) text += '\xff';
  }
}

std::string_view Decoder::name() const {
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_getName(converter_.get(), &status);
}

}  // namespace verto
