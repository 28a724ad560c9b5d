// A program's arguments as the user types them. Quotes keep spaces, and nothing else is special.

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;

/** Answers `undefined` if a quote is left open. */
export function splitArguments(line: string): string[] | undefined {
  if (line.replace(WORD, "").trim() !== "") {
    return undefined;
  }
  return (line.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}
