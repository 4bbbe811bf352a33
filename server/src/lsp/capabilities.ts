import {
  type ClientCapabilities,
  type Diagnostic,
  type DocumentSymbol,
  type MarkupContent,
  MarkupKind,
  type SymbolInformation,
  SymbolKind,
} from "vscode-languageserver";
import { withoutMarkup } from "../features/markdown";

/** Markdown, or plain text for a client that prefers it or names no format. */
export function markupFor(formats: readonly MarkupKind[] | undefined, markdown: string): MarkupContent {
  return formats?.[0] === MarkupKind.Markdown
    ? { kind: MarkupKind.Markdown, value: markdown }
    : { kind: MarkupKind.PlainText, value: withoutMarkup(markdown) };
}

/** A diagnostic without the parts that the client has not asked for. */
export function diagnosticFor({ textDocument }: ClientCapabilities, diagnostic: Diagnostic): Diagnostic {
  const able = textDocument?.publishDiagnostics;
  const tags = diagnostic.tags?.filter((tag) => able?.tagSupport?.valueSet.includes(tag));
  return {
    ...diagnostic,
    tags: tags?.length ? tags : undefined,
    codeDescription: able?.codeDescriptionSupport ? diagnostic.codeDescription : undefined,
    relatedInformation: able?.relatedInformation ? diagnostic.relatedInformation : undefined,
  };
}

/** An outline, in the older flat form and with one of the first kinds where the client knows no others. */
export function symbolsFor(
  { textDocument }: ClientCapabilities,
  uri: string,
  symbols: readonly Omit<DocumentSymbol, "kind">[],
): DocumentSymbol[] | SymbolInformation[] {
  const able = textDocument?.documentSymbol;
  const kind = able?.symbolKind?.valueSet ? SymbolKind.Event : SymbolKind.Function;
  return able?.hierarchicalDocumentSymbolSupport
    ? symbols.map((symbol) => ({ ...symbol, kind }))
    : symbols.map(({ name, range }) => ({ name, kind, location: { uri, range } }));
}
