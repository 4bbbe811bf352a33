import { visible } from "../text/prose";

/** Text that renders as itself: no links, images, HTML, icons or emphasis. */
export function plain(text: string): string {
  // Renderers make links of bare addresses, which the escaped `:`, `.` and `@` prevent.
  return visible(text).replace(/[\\`*_{}[\]<>()#!|~&$:@]|(?<=www)\./gi, "\\$&");
}

/** Any text as one code span, of bounded length. */
export function code(text: string): string {
  const shown = visible(text.length > 200 ? `${text.slice(0, 199)}…` : text) || '""';
  const longest = Math.max(0, ...[...shown.matchAll(/`+/g)].map(([run]) => run.length));
  const fence = "`".repeat(longest + 1);
  return longest > 0 ? `${fence} ${shown} ${fence}` : fence + shown + fence;
}

/** The Markdown of a hover as plain text. A code span keeps its text as it is, between single backticks. */
export function withoutMarkup(markdown: string): string {
  return markdown.replace(
    /\\([^\w\s]|_)|(`+) ?(.+?) ?(?<!`)\2(?!`)|\*\*| +$/gm,
    (_, escaped = "", fence?: string, text?: string) => (fence ? `\`${text}\`` : escaped),
  );
}
