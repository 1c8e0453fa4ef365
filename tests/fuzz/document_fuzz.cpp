#include <array>
#include <cstdlib>
#include <fstream>

#include "common/text.h"
#include "harness.h"
#include "support/rewriting_model.h"
#include "support/scratch.h"
#include "translate/document_job.h"
#include "translate/jobs.h"

// The first byte chooses the form. The rest is the file. Whatever is translated must be readable again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  using enum verto::InputFormat;
  static const verto::testing::Scratch folder;
  constexpr std::array formats{html, markdown, text, srt, vtt, po, xliff, csv, jsonl, tsv};
  const verto::DocumentRequest request{folder / "document", formats[data[0] % formats.size()]};
  const auto store = [&](std::string_view bytes) { std::ofstream(request.path, std::ios::binary) << bytes; };
  const std::string bytes(data + 1, data + size);
  const verto::testing::RewritingModel model(verto::testing::words_reversed);
  store(bytes);
  try {
    if (request.format == text) {
      verto::TranslationJob(model.translator, {.terms = {{"dog", "Hund"}}, .alignment = true}, "line")
          .translate(std::vector{bytes});
      return 0;
    }
    const std::string translated =
        verto::translate_document(model.translator, verto::read_document(request), {}).bytes;
    if (!verto::is_valid_utf8(translated)) std::abort();
    store(translated);
  } catch (const verto::Error&) {
    return 0;
  }
  if (request.format == po || request.format == xliff) verto::read_document(request);
  return 0;
}

std::vector<std::string> fuzz_seeds() {
  return {
      "<<meta charset=utf-8><p title='a'>A <a href=x>red <b>dog</b></a><br>runs&nbsp;{{ a }} "
      "<code>b</code><!-- c --><script>d</script>",
      "=---\na: b\n---\n# A *b*\n> - [c](d) `e`\n>   ![f][g] __h__  "
      "\ni\n\n|a|b|\n|-|-|\n|c|d|\n```\nx\n```\n[g]: h\n<div>\na\n</div>\n",
      "> <b>dog</b> pays 1,250.75 to %s:%d. {n, plural, one {# dog} other {x}} &amp; 😀 "
      "www.a.org\tH<i>2</i>O",
      "?1\n00:00:01,000 --> 00:00:02,000\n<i>A dog</i>\nruns <b>far</b>\n\n2\n00:00:02,000 --> "
      "00:00:03,000\n- here.\n",
      "@WEBVTT\n\nNOTE a\n\n00:01.000 --> 00:02.000\n<v A>A &amp; <c.b>dog</c>\n",
      "Amsgid \"\"\nmsgstr \"Plural-Forms: nplurals=2;\\n\"\n\n#, c-format\n#| msgid \"a\"\nmsgctxt "
      "\"b\"\nmsgid \"%d dog\\n\"\nmsgid_plural \"%d dogs\\x21\"\nmsgstr[0] \"\"\n",
      "B<xliff version='1.2'><file><trans-unit><source>A <g id='1'>b <x/></g> <bpt id='2'>c</bpt>d<ept "
      "id='2'/> <![CDATA[e]]></source><target/></trans-unit></file></xliff>",
      "Cid,text\n1,\"A \"\"dog\"\",\nhere\"\n",
      "D{\"a\": [1, {\"b\": \"A dog\\n\\u00e4\"}]}\n",
      "EA dog.\t1\n\"b\t2\n",
  };
}
