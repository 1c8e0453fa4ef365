"use strict";

// Whatever comes from a user or the server reaches the page through text nodes and properties, never as markup.

const element = (id) => document.getElementById(id);
const [source, target, text, translation] = ["source", "target", "text", "translation"].map(element);

const meanings = {
  "arguments-swapped": "The translation needs its placeholders in another order.",
  "character-missing": "The model lacks a character that it needed.",
  "length-cap": "The model was still writing at the limit on length.",
  "numbers-differ": "A number differs from the source's.",
  "repaired": "A placeholder or a number was put back, and may be out of place.",
  "repetition": "The translation repeats itself.",
  "term-missing": "A term of the glossary was put in, and may be out of place.",
  "too-short": "The translation is much shorter than its source.",
  "untranslated": "The text came back unchanged.",
};
const mostPassagesShown = 2000;

let languages = [];
let file = null;
let underWay = new AbortController();
let pause = 0;

async function call(path, options) {
  const response = await fetch(path, options);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function say(message, hasFailed = false) {
  element("status").textContent = message;
  element("status").classList.toggle("failed", hasFailed);
}

const languageOf = (code) => languages.find((language) => language.code === code);
const meaningOf = (flag) => meanings[flag] ?? flag;

function offer(select, choices, wanted) {
  select.replaceChildren(...choices.map(({code, name}) => new Option(name, code)));
  if (choices.some(({code}) => code === wanted)) select.value = wanted;
}

function offerTargets(wanted) {
  const sources = source.value === "auto" ? languages : [languageOf(source.value)];
  offer(target, languages.filter(({code}) => sources.some(({targets}) => targets.includes(code))), wanted);
}

// The server's ranges count code points.
function marked({translatedText, flaggedSentences}) {
  const characters = Array.from(translatedText);
  const parts = [];
  let done = 0;
  for (const {begin, end, flags} of flaggedSentences) {
    const mark = document.createElement("mark");
    mark.textContent = characters.slice(begin, end).join("");
    mark.title = flags.map(meaningOf).join(" ");
    parts.push(characters.slice(done, begin).join(""), mark);
    done = end;
  }
  return [...parts, characters.slice(done).join("")];
}

function show(passages, notes = []) {
  const shown = passages.slice(0, mostPassagesShown);
  translation.replaceChildren();
  shown.forEach((passage, index) => translation.append(index > 0 ? "\n" : "", ...marked(passage)));
  const flagged = passages.flatMap((passage) => passage.flaggedSentences);
  if (flagged.length === 1) notes.push("1 sentence needs a look.");
  if (flagged.length > 1) notes.push(`${flagged.length} sentences need a look.`);
  if (shown.length < passages.length) notes.push(`The first ${shown.length} of ${passages.length} passages are shown.`);
  say(notes.join(" "));
  const flags = new Set(flagged.flatMap((sentence) => sentence.flags));
  element("legend").replaceChildren(
    ...Array.from(flags, (flag) => Object.assign(document.createElement("li"), {textContent: meaningOf(flag)})));
}

async function translate() {
  clearTimeout(pause);
  underWay.abort();
  const {signal} = (underWay = new AbortController());
  element("swap").disabled = !languageOf(target.value)?.targets.includes(source.value);
  element("download").hidden = true;
  element("file-name").textContent = file?.name ?? "";
  element("column-field").hidden = !/\.(csv|tsv|jsonl)$/i.test(file?.name ?? "");
  translation.setAttribute("aria-busy", "false");
  if (!file && text.value.trim() === "") return show([]);

  const body = new FormData();
  const fields = {source: source.value, target: target.value, api_key: element("key").value, review: "true"};
  Object.assign(fields, file ? {file} : {q: text.value});
  if (!element("column-field").hidden) fields.column = element("column").value;
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  translation.setAttribute("aria-busy", "true");
  if (file) say("Translating…");
  try {
    const answer = await call(file ? "translate_file" : "translate", {method: "POST", body, signal});
    const detected = languageOf(answer.detectedLanguage?.language);
    translation.lang = target.value;
    show(answer.passages ?? [answer], detected ? [`Read as ${detected.name}.`] : []);
    if (answer.translatedFileUrl) {
      element("download").href = `download_file/${answer.translatedFileUrl.split("/").pop()}`;
      element("download").hidden = false;
    }
  } catch (error) {
    if (signal.aborted) return;
    show([]);
    say(error instanceof TypeError ? "The server cannot be reached." : error.message, true);
  }
  translation.setAttribute("aria-busy", "false");
}

function takeFile(chosen) {
  if (!chosen) return;
  file = chosen;
  translate();
}

async function start() {
  const settings = await call("frontend/settings");
  languages = await call("languages");
  const sources = languages.filter(({targets}) => targets.length > 0);
  const automatic = sources.length > 1 ? [{code: "auto", name: "Detect the language"}] : [];
  offer(source, [...automatic, ...sources], settings.language.source.code);
  offerTargets(settings.language.target.code);
  element("key-field").hidden = !settings.keyRequired;
  element("file").accept = settings.supportedFilesFormat.join(",");

  text.addEventListener("input", () => {
    file = null;
    clearTimeout(pause);
    pause = setTimeout(translate, settings.frontendTimeout);
  });
  source.addEventListener("change", () => offerTargets(target.value));
  for (const id of ["source", "target", "key", "column"]) element(id).addEventListener("change", translate);
  element("swap").addEventListener("click", () => {
    const before = source.value;
    source.value = target.value;
    offerTargets(before);
    translate();
  });
  element("choose").addEventListener("click", () => element("file").click());
  element("file").addEventListener("change", (event) => {
    takeFile(event.target.files[0]);
    event.target.value = "";
  });
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", kind === "dragover");
      if (kind === "drop") takeFile(event.dataTransfer.files[0]);
    });
  }
  translate();
}

start().catch((error) => say(error.message, true));
