import purify from 'dompurify';
import { renderToString } from 'katex';
import { useMemo } from 'preact/hooks';

/** The browser draws MathML itself, so no fonts are shipped. A formula gets no link, image or colour of its own. */
function mathOf(tex: string, displayMode: boolean): string | undefined {
  try {
    const markup = renderToString(tex, { output: 'mathml', displayMode, strict: false, maxSize: 20 });
    return purify.sanitize(markup, {
      USE_PROFILES: { mathMl: true },
      ADD_TAGS: ['semantics', 'annotation'],
      FORBID_ATTR: ['style', 'href', 'mathcolor', 'mathbackground'],
    });
  } catch {
    return undefined;
  }
}

/** What is not valid TeX is shown as it was written. */
export function Formula({ tex, delimiter }: { tex: string; delimiter: string }) {
  const isDisplayed = delimiter === '$$';
  const html = useMemo(() => mathOf(tex, isDisplayed), [tex, isDisplayed]);
  if (html === undefined) return <>{delimiter + tex + delimiter}</>;
  return (
    <span
      class={isDisplayed ? 'formula displayed' : 'formula'}
      tabIndex={isDisplayed ? 0 : undefined}
      dangerouslySetInnerHTML={{ __html: html }}
    />
  );
}
