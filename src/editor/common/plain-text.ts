// The editor finds markup in most of the strings that it shows. These keep text from elsewhere as text.

/** Notifications turn `[label](command:…)` into a link and have no escape, so a zero-width space parts it. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Quick picks and the status bar turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replace(/\$\((?=[A-Za-z0-9-]+(?:~[A-Za-z]+)?\))/g, '\\$&');
}

/** Markdown takes a backslash before any punctuation, and a line break could end a table or a paragraph. */
export function escapeMarkdown(text: string): string {
  return oneLine(text).replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

export function oneLine(text: string): string {
  return text.replace(/[\n\r\u2028\u2029]+/g, ' ');
}
