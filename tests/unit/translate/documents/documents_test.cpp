#include <gtest/gtest.h>
#include "common/io/zip_package.h"
#include "support/assertions.h"
#include "support/rewriting_model.h"
#include "support/scratch.h"
#include "translate/document_job.h"

namespace verto::testing {
namespace {

class Documents : public ::testing::Test {
 protected:
  std::string translated(const std::string& name, const std::string& text, const RewritingModel& model,
                         const std::string& column = "") {
    const std::string path = folder_.write(name, text);
    return translate_document(model.translator, read_document({path, input_format_of(path), "", column}), {})
        .bytes;
  }

  // In `marked`, «dog» is text, which becomes Hund, and any other dog must stay. A copy must keep every byte.
  void expect_only_text_changes(const std::string& name, const std::string& marked,
                                const std::string& column = "") {
    const std::string source = replacing({{"«dog»", "dog"}})(marked);
    EXPECT_EQ(translated(name, source, copier_, column), source);
    EXPECT_EQ(translated(name, source, translator_, column), replacing({{"«dog»", "Hund"}})(marked));
    const auto for_windows = replacing({{"\n", "\r\n"}});
    EXPECT_EQ(translated(name, "\uFEFF" + for_windows(source), translator_, column),
              "\uFEFF" + for_windows(replacing({{"«dog»", "Hund"}})(marked)));
  }

  ::testing::AssertionResult is_refused(const std::string& name, const std::string& text,
                                        std::string_view code,
                                        std::initializer_list<std::string_view> parts) {
    return refuses([&] { translated(name, text, copier_); }, code, parts);
  }

  Scratch folder_;
  RewritingModel copier_{as_it_is};
  RewritingModel translator_{replacing({{"dog", "Hund"}})};
};

TEST_F(Documents, Html) {
  expect_only_text_changes("a.html", R"(<!DOCTYPE html>
<html><head><title>a «dog»</title><meta name=description content="the «dog»"><style>dog { a: b }</style>
<script>if (a < dog) write("<p>dog</p>")</script></head>
<body class=dog><!-- dog -->
<p>The <a href="dog.html" title='red «dog»'>red <b>«dog»</b></a> sees <code>dog()</code> &amp; a&nbsp;«dog» <img src=dog.png alt="a «dog»">.
<p translate="no">dog
<ul><li>one «dog»<br>Two «dog»<li>a <span class="notranslate">dog</span> and {{ dog }} and a «dog»</ul>
<p><% if dog && b %>a «dog» <%= dog %> <img alt="{{ _('dog') }} «dog»"><% end %>
<pre>  dog
</pre><textarea>dog</textarea><input name=dog value=dog placeholder="a «dog»">
</body></html>
)");
  EXPECT_EQ(translated("a.html", "<p title=dog>dog\n  runs</p>", RewritingModel(always("a & \"b\" < c"))),
            "<p title=\"a &amp; &quot;b&quot; &lt; c\">a &amp; \"b\" &lt; c</p>");
  EXPECT_EQ(translated("a.html", "<p>a dog &lt;script&gt;</p>", translator_), "<p>a Hund &lt;script&gt;</p>");
  EXPECT_EQ(translated("a.html", "<meta charset=iso-8859-1><p>gr\xFCn \x80 dog", translator_),
            "<meta charset=UTF-8><p>grün € Hund");
  const RewritingModel reverser(words_reversed);
  EXPECT_EQ(translated("a.html", "<a>red dog</a> | <a>cat</a><p>see <button>this</button> here", reverser),
            "<a>dog red</a> | <a>cat</a><p>here <button>this</button> see");
  EXPECT_TRUE(is_refused("a.html", "<p>a\n<!-- dog", "malformed-document", {"a.html:2"}));
  EXPECT_TRUE(is_refused("a.html", "<p>a\n\ngr\xFCn", "wrong-encoding", {"a.html:3", "--encoding"}));
}

TEST_F(Documents, Markdown) {
  expect_only_text_changes("a.md", R"(---
title: dog
---
# The «dog» {#dog}

A *red* **«dog»** sees `dog` at https://dog.org/a_b_c, [a «dog»](dog.html "dog") and ![the «dog»](dog.png).[^dog]

- <https://dog.org>
- [x] one «dog»
  1. a ~~«dog»~~ in [this][dog]

     ```dog
     dog
     ```
> a <b>«dog»</b> \*2

    dog

| «dog» | `dog` |
|---|:-:|
| a «dog» \| b | 3 |

The «dog»
=======

<div class="dog">
a «dog»
</div>

[dog]: https://dog.org
  "dog"
[^dog]: A «dog».

!!! note

    A «dog».
)");
  EXPECT_EQ(translated("a.md", "> a dog\n> runs  \n> here [dog]\n\n[dog]: x\n", translator_),
            "> a Hund runs  \n> here [Hund][dog]\n\n[dog]: x\n");
  EXPECT_EQ(translated("a.md", "a **red -** dog\n", RewritingModel(replacing({{" - ", "-"}}))),
            "a **red**-dog\n");
  EXPECT_EQ(translated("a.md", "dog\n", RewritingModel(always("1. *a* [b](c) `d a_b"))),
            "1\\. \\*a\\* \\[b\\](c) \\`d a_b\n");
}

TEST_F(Documents, Subtitles) {
  const std::string first = "1\n00:00:01,000 --> 00:00:03,500\n";
  const std::string second = "\n\n2\n00:00:04,000 --> 00:00:06,000\n";
  expect_only_text_changes("a.srt", first + "{\\an8}<i>The «dog» sees</i>\n<i>a red</i>" + second +
                                        "«dog» here.\n- A <b>«dog»</b>?\n");
  EXPECT_EQ(std::ranges::count(copier_.read, "The dog sees a red dog here."), 1) << "a sentence spans cues";
  expect_only_text_changes("a.vtt",
                           "WEBVTT dog\n\nNOTE dog\n\ndog\n00:01.000 --> 00:02.000 line:0\n<v dog>A «dog» "
                           "&amp; a <c.dog>«dog»</c> here.\n");
  EXPECT_EQ(translated("a.srt", first + "the dog" + second + "runs\n", RewritingModel(always("Hund")))
                .find("\n\n\n"),
            std::string::npos);
  EXPECT_TRUE(is_refused("a.srt", first + "a\n\n2\n00:00:04 -> 5\nb\n", "malformed-document", {"a.srt:6"}));
}

TEST_F(Documents, Tables) {
  expect_only_text_changes(
      "a.csv",
      "sku,text,price\ndog1,A red «dog»,19.99\n\n2,\"A \"\"«dog»\"\", here\nA «dog»\",5\n3,=dog(),1\n");
  expect_only_text_changes("a.csv", "sep=;\ndog;Name\nA dog;A «dog», here\n", "name");
  expect_only_text_changes("a.csv", "All dogs\n\nid,text\n1,A «dog»\n2,The «dog»\n");
  EXPECT_TRUE(is_refused("a.md", "a\rb\r", "malformed-document", {"CR"}));
  expect_only_text_changes("a.tsv", "A dog runs.\tA «dog» runs.\n\"A dog\tThe «dog»\n", "2");
  expect_only_text_changes("a.jsonl",
                           "{\"id\": 1.50, \"dog\": {\"text\":\"A \\\"«dog»\\\"\\n\"}, \"note\": \"a "
                           "dog\"}\n\n{\"dog\": {\"text\": null}}\n",
                           "dog.text");
  EXPECT_EQ(translated("a.csv", "id,text\n1,a dog\n", RewritingModel(always("=SUM(1,\"a\")"))),
            "id,text\n1,\"'=SUM(1,\"\"a\"\")\"\n");
  EXPECT_TRUE(is_refused("a.csv", "title,body\nA dog,A dog runs.\n", "ambiguous-columns",
                         {"\"title\", \"body\"", "--column"}));
  EXPECT_TRUE(is_refused("a.csv", "id,text\n1,\"A dog\n2,b\n", "malformed-document", {"a.csv:2"}));
  EXPECT_TRUE(is_refused("a.jsonl", "{\"a\": \"b\"}\n{\"a\"\n", "malformed-document", {"a.jsonl:2"}));
}

TEST_F(Documents, ACatalogueGetsFuzzyTranslationsAndKeepsItsOwn) {
  const std::string header = "msgid \"\"\nmsgstr \"\"\n\"Content-Type: text/plain; charset=UTF-8\\n\"\n";
  const std::string kept = "\nmsgid \"dog\"\nmsgstr \"Köter\"\n\n#~ msgid \"dog\"\n#~ msgstr \"\"\n";
  EXPECT_EQ(
      translated("a.pot", header + "\"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n\"\n" + kept + R"(
#: dog.c:1
msgctxt "dog"
msgid "\nThe \"dog\"\n"
"runs.\n"
msgstr ""

#, c-format
msgid "%d dog"
msgid_plural "%d dogs at 5%%"
msgstr[0] ""
msgstr[1] ""
)",
                 translator_),
      header + "\"Plural-Forms: nplurals=2; plural=(n != 1);\\n\"\n" + kept + R"(
#: dog.c:1
#, fuzzy
msgctxt "dog"
msgid "\nThe \"dog\"\n"
"runs.\n"
msgstr ""
"\n"
"The \"Hund\"\n"
"runs.\n"

#, fuzzy, c-format
msgid "%d dog"
msgid_plural "%d dogs at 5%%"
msgstr[0] "%d Hund"
msgstr[1] "%d Hunds at 5%%"
)");
  EXPECT_TRUE(mentions(translated("a.po", header + "\n#, c-format\nmsgid \"half\"\nmsgstr \"\"\n",
                                  RewritingModel(always("50 %"))),
                       {"msgstr \"50 %%\""}));
  EXPECT_TRUE(mentions(translated("a.po", "msgid \"a dog\"\nmsgid_plural \"%d dogs\"\nmsgstr[0] \"\"\n",
                                  RewritingModel(as_it_is, "en", "ru")),
                       {"nplurals=3", "msgstr[0] \"%d dogs\"", "msgstr[2]"}));
  EXPECT_TRUE(is_refused("a.po", header + "\"Language: fr\\n\"\n", "unknown-language", {"a.po", "fr"}));
  EXPECT_TRUE(is_refused("a.po", header + "\nmsgid \"dog\nmsgstr \"\"\n", "malformed-document", {"a.po:5"}));
}

TEST_F(Documents, XliffGetsTargetsWithItsCodes) {
  const std::string start =
      R"(<xliff version="1.2"><file source-language="en" target-language="de-DE"><body>)";
  const std::string kept =
      R"(<trans-unit id="2" translate="no"><source>dog</source></trans-unit><trans-unit id="3"><source>dog</source><target>Köter</target></trans-unit></body></file></xliff>)";
  const std::string source =
      R"(<trans-unit id="1"><source><g id="1">dog</g> &amp; <ph id="2">&lt;dog/></ph> <![CDATA[sees]]> <bpt id="3">a</bpt>cat<ept id="3">b</ept></source>)";
  EXPECT_EQ(
      translated("a.xlf", start + source + "</trans-unit>" + kept, RewritingModel(words_reversed)),
      start + source +
          R"(<target state="needs-review-translation" state-qualifier="mt-suggestion"><bpt id="3">a</bpt>cat<ept id="3">b</ept> sees <ph id="2">&lt;dog/></ph> &amp; <g id="1">dog</g></target></trans-unit>)" +
          kept);
  EXPECT_EQ(
      translated(
          "a.xliff",
          R"(<xliff version="2.0" srcLang="en"><file><unit><segment state="initial"><source>a <pc id="1">dog</pc></source><target/></segment></unit></file></xliff>)",
          translator_),
      R"(<xliff version="2.0" srcLang="en" trgLang="de"><file><unit><segment state="translated" subState="verto:machine"><source>a <pc id="1">dog</pc></source><target>a <pc id="1">Hund</pc></target></segment></unit></file></xliff>)");
  const auto target_of = [&](const std::string& content, const std::string& target = "") {
    const std::string all = translated(
        "a.xlf", start + "<trans-unit><source>" + content + "</source>" + target + "</trans-unit>" + kept,
        RewritingModel(words_reversed));
    const std::size_t begin = all.find("suggestion\">") + 12;
    return all.substr(begin, all.find("</target>") - begin);
  };
  EXPECT_EQ(target_of("{N, plural, =1 {one dog} other {<x/> dogs}}", "<target><x/></target>"),
            "{N, plural, =1 {dog one} other {dogs <x/>}}");
  EXPECT_EQ(target_of("&lt;a href='<x/>'&gt;red&lt;/a&gt; dog"), "dog &lt;a href='<x/>'&gt;red&lt;/a&gt;");
  EXPECT_EQ(target_of("<x id='START_B_1'/>red<x id='CLOSE_B'/> dog"),
            "dog <x id='START_B_1'/>red<x id='CLOSE_B'/>");
  EXPECT_EQ(target_of("<sm id='1' translate='no'/>red dog<em startRef='1'/> runs"),
            "runs <sm id='1' translate='no'/>red dog<em startRef='1'/>");
  EXPECT_TRUE(is_refused("a.xlf", "<xliff>\n<file></xliff>", "malformed-document", {"a.xlf:2"}));
  EXPECT_TRUE(is_refused("a.xlf", "<!DOCTYPE xliff [<!ENTITY a SYSTEM \"other.txt\">]><xliff>&a;</xliff>",
                         "malformed-document", {"entity"}));
  EXPECT_TRUE(
      is_refused("a.xlf", "<xliff>" + repeated_text("<g>", 300), "malformed-document", {"256 levels"}));
}

TEST_F(Documents, DocxKeepsFormattingOnItsWords) {
  const auto run = [](const std::string& format, const std::string& text) {
    return "<w:r>" + format + "<w:t xml:space=\"preserve\">" + text + "</w:t></w:r>";
  };
  const auto body = [](const std::string& runs) {
    return "<w:document xmlns:w=\"w\"><w:body><w:p><w:pPr><w:jc/></w:pPr>" + runs +
           "</w:p></w:body></w:document>";
  };
  const std::string bold = "<w:rPr><w:b/></w:rPr>";
  const std::string note = "<w:r><w:footnoteReference w:id=\"2\"/></w:r>";
  ZipPackage package;
  package.parts = {{"word/media/dog.png", "dog"},
                   {"word/document.xml",
                    body(run(bold, "d") + "<w:proofErr/>" + run(bold, "og") + run("", " sees &amp; finds ") +
                         "<w:hyperlink>" + run("", "cat") + "</w:hyperlink>" + note)}};
  const std::string bytes = package.packed();
  EXPECT_EQ(translated("a.docx", bytes, copier_), bytes);

  const ZipPackage result(
      folder_.write("b.docx", translated("a.docx", bytes, RewritingModel(words_reversed))), "DOCX");
  EXPECT_EQ(result.require("word/media/dog.png"), "dog");
  EXPECT_EQ(result.require("word/document.xml"),
            body("<w:hyperlink>" + run("", "cat") + "</w:hyperlink>" + run("", " finds &amp; sees ") +
                 run(bold, "dog") + note));
  EXPECT_TRUE(is_refused("a.docx", bytes.substr(0, 100), "malformed-document", {"a.docx"}));
}

TEST_F(Documents, OtherKindsAreRefusedByName) {
  EXPECT_TRUE(is_refused("a.PDF", "%PDF-1.7", "unsupported-format", {"PDF"}));
  EXPECT_TRUE(is_refused("a.xml", "<a/>", "unsupported-format", {"--input-format text"}));
  EXPECT_EQ(input_format_of("a.en"), InputFormat::text);
  EXPECT_EQ(input_format_of("a.Po.gz"), InputFormat::po);
}

}  // namespace

}  // namespace verto::testing
