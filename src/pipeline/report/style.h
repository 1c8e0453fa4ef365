#pragma once

#include <string_view>

namespace verto::pipeline {

// The style sheet of every page. A colour class sets --ink for the marks inside it.
inline constexpr std::string_view page_style = R"css(
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --text: #1b2029; --soft: #5a6472; --edge: #dfe3e9; --grid: #eceff3;
  --blue: #2563d0; --orange: #b85300; --green: #0b7a55; --purple: #8347d1; --red: #c42b2b; --ink: var(--blue);
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #101318; --card: #191d24; --text: #e5e8ee; --soft: #9aa4b2; --edge: #2e343f; --grid: #252a33;
    --blue: #6ea3ff; --orange: #f5a351; --green: #45c99a; --purple: #bd97f7; --red: #ff8080;
  }
}
.blue, .training { --ink: var(--blue) }
.orange, .warning { --ink: var(--orange) }
.green, .finished { --ink: var(--green) }
.purple { --ink: var(--purple) }
.grey, .stopped, .note { --ink: var(--soft) }
.failed, .error { --ink: var(--red) }

* { box-sizing: border-box; margin: 0; padding: 0; min-width: 0 }
body {
  max-width: 1180px; margin: auto; padding: 28px 24px 48px; background: var(--page); color: var(--text);
  font: 14px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
}
h1 { font-size: 26px; line-height: 1.25 }
h2 { font-size: 18px }
h3 { font-size: 14px }
h1, h2, h3, b, th { font-weight: 600 }
b { color: var(--text) }
ul { list-style: none }
code { font: 13px ui-monospace, monospace }
small, dt, th, header p, .heading p, .ends, figcaption p { color: var(--soft); font-weight: 400 }
small, .ends, .heading p, figcaption p { font-size: 13px }
section { margin-top: 26px }
.title, .heading, .ends { display: flex; flex-wrap: wrap; gap: 2px 12px; align-items: center }
.heading, .ends { justify-content: space-between; align-items: baseline }
.heading { margin-bottom: 8px }
.badge {
  padding: 0 9px; border: 1px solid; border-radius: 12px; color: var(--ink); font-size: 12px; font-weight: 600;
  white-space: nowrap; text-decoration: none;
}
.meter { display: block; width: 100%; height: 6px; border-radius: 3px; background: var(--edge); fill: var(--ink) }
header .meter { margin: 14px 0 5px }

.card, figure, .tiles > div {
  padding: 13px 16px; background: var(--card); border: 1px solid var(--edge); border-radius: 8px; break-inside: avoid;
}
.tiles, .two, .three, #diagnostics { display: grid; gap: 12px }
.tiles { grid-template-columns: repeat(6, 1fr); margin-top: 16px; font-size: 13px; color: var(--soft) }
.tiles b { display: block; font-size: 26px; line-height: 1.3 }
.two { grid-template-columns: 1fr 1fr }
.three { grid-template-columns: repeat(3, 1fr); margin-top: 12px }

figure { display: flex; flex-direction: column; justify-content: space-between }
.plot { height: 190px; padding: 22px 14px 34px 42px }
.two:has(+ .three) .plot { height: 270px }
.plot > svg { display: block; width: 100%; height: 100% }
.plot svg { overflow: visible }
.plot text { fill: var(--soft); font-size: 12px; text-anchor: middle }
.plot .up { text-anchor: end }
.plot .lost, .lost { color: var(--red); fill: var(--red) }
.plot rect, .plot circle { fill: var(--ink) }
.plot circle { stroke: var(--card) }
.grid { stroke: var(--grid) }
.rule, .best { stroke: var(--soft); stroke-opacity: .6 }
.best { stroke-dasharray: 3 3 }
.line {
  fill: none; stroke: var(--ink); stroke-width: 1.8; stroke-linejoin: round; stroke-linecap: round;
  vector-effect: non-scaling-stroke;
}
.band { fill: var(--ink); opacity: .2; stroke: var(--ink); vector-effect: non-scaling-stroke }
.empty { display: grid; place-items: center; padding: 0; color: var(--soft) }
.key { display: inline-block; margin-right: 10px }
.key::before { content: ""; display: inline-block; width: 12px; margin: 0 6px 4px 0; border-top: 3px solid var(--ink) }

.scrolls { overflow-x: auto }
.numbers { width: 100%; border-collapse: collapse; overflow-wrap: normal }
.numbers td, .numbers th { padding: 4px 0 4px 12px; text-align: right }
.numbers tr > :first-child { padding-left: 0; text-align: left }
.numbers tr + tr { border-top: 1px solid var(--grid) }
.numbers .badge { margin-left: 4px }
.numbers .bar { width: 30% }
.corpora li { margin-top: 6px }
.corpora li + li { margin-top: 12px }
.corpora .meter { margin: 6px 0 4px }

.facts { display: grid; grid-template-columns: fit-content(50%) 1fr; gap: 2px 16px }
#diagnostics :is(.note, .warning, .error).card { border-left: 3px solid var(--ink) }
#diagnostics p { margin: 6px 0 4px; font-weight: 600 }
.samples dl + dl { margin-top: 12px; padding-top: 12px; border-top: 1px solid var(--edge) }
.samples dd { white-space: pre-wrap; overflow: hidden }
.samples .output { color: var(--blue) }
.texts { width: 100%; border-collapse: collapse; table-layout: fixed }
.texts td, .texts th { padding: 5px 12px 5px 0; text-align: start; vertical-align: top }
.texts tbody + tbody { border-top: 1px solid var(--edge) }
.texts tr > :first-child { width: 84px; color: var(--soft) }
mark { background: color-mix(in srgb, var(--orange) 25%, transparent); color: inherit; border-radius: 3px }
.below { margin-top: 12px }
.settings { columns: 300px; column-gap: 12px }
.settings .card { margin-bottom: 12px }
.settings dl { grid-template-columns: fit-content(62%) 1fr; margin-top: 4px; font-size: 13px }

@media (max-width: 1000px) { .tiles { grid-template-columns: repeat(3, 1fr) } }
@media (max-width: 760px) { .two, .three { grid-template-columns: 1fr } }
@media (max-width: 520px) {
  body { padding: 16px 12px 32px }
  h1, .tiles b { font-size: 22px }
  .tiles { grid-template-columns: 1fr 1fr; grid-auto-flow: column; grid-template-rows: repeat(3, auto) }
  .samples dl, #diagnostics dl { display: block }
  .samples dt, #diagnostics dt { margin-top: 4px; font-size: 12px }
}
)css";

}  // namespace verto::pipeline
