const long = (quote: string): string => String.raw`${quote}{3}(?:\\[^]|[^\\])*?(?:${quote}{3}|(?![^]))`;
const short = (quote: string): string => String.raw`${quote}[^${quote}\\\n]*(?:\\[^][^${quote}\\\n]*)*${quote}?`;

/** A pattern to put ahead of another, so that a search passes over strings and comments without a parse. */
export const stringOrComment = [String.raw`#[^\n]*`, long('"'), long("'"), short('"'), short("'")].join("|");
