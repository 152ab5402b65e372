/** Translates the error output of an installation into its cause, in a beginner's words. */

/** `$1` is the pattern's first group and `$host` is the website in the error. First match wins. */
const CAUSES: [RegExp, string][] = [
  [/No space left|not enough space|quota exceeded|ENOSPC/i, "The disk is full."],
  [
    /has no wheels with a matching platform tag[^]*Wheels are available for `([\w-]+)`/,
    "It needs the library $1, which does not exist for this processor and operating system.",
  ],
  [
    /invalid peer certificate/,
    "The security certificate of $host is not trusted. " +
      "Check the computer's date, or ask whoever runs your network.",
  ],
  [
    /HTTP status \w+ error \((\d+[^)]*)\)/,
    "The website $host refused the download (error $1). Try later, or on another network.",
  ],
  [
    /error sending request|error decoding response body|timed out|network timeout/,
    "The connection to $host failed. Check that you are online, or try another network.",
  ],
  [
    /Permission denied|Access is denied|Read-only file system|EACCES|EPERM|EROFS/,
    "This computer does not allow it to write or run its files.",
  ],
  [
    /Failed to extract archive|Hash mismatch/,
    "The download arrived damaged. If your network has a sign-in page, sign in first.",
  ],
];
const MAX_QUOTED_LENGTH = 300;

export function describeInstallError(output: string): string {
  // What precedes uv's "error:" line is progress and warnings.
  const error = output.slice(Math.max(0, output.search(/^error:/m))).trim();
  const host = /https?:\/\/(?:[^\s/@]*@)?([\w.-]+)/.exec(error)?.[1] ?? "the download site";
  for (const [pattern, template] of CAUSES) {
    const match = pattern.exec(error);
    if (match) return template.replace("$host", host).replace("$1", match[1] ?? "");
  }
  const lastLine = error.slice(error.lastIndexOf("\n") + 1).replace(/^\s*(error|cause|hint): /, "");
  const plainText = lastLine.replace(/`([^`]+)`/g, "‘$1’");
  return `${plainText.slice(0, MAX_QUOTED_LENGTH).replace(/\.$/, "")}.`;
}
