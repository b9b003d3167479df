import * as l10n from '@vscode/l10n';
import { useEffect, useState } from 'preact/hooks';
import { post } from '../host';

/** A file with no path travels to the host as one message, and is kept in the chat's log. */
const LARGEST_FILE_MB = 50;

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve(typeof reader.result === 'string' ? (reader.result.split(',').at(-1) ?? '') : '');
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Resolves to the reason if the file could not be attached. */
async function attachFile(file: File): Promise<string | undefined> {
  const { name } = file;
  if (file.size > LARGEST_FILE_MB * 2 ** 20)
    return l10n.t('{0} is over {1} MB, too large to paste or drop. Attach it with @.', name, LARGEST_FILE_MB);
  try {
    post({ kind: 'attachBytes', name, data: await base64Of(file) });
    return undefined;
  } catch {
    return l10n.t('{0} could not be read. If it is a folder, attach it with @ or from the Explorer.', name);
  }
}

/** VS Code puts only the first of the dragged items in the standard list, and all of them in its own. */
function draggedUris(data: DataTransfer): string[] {
  const list = data.getData('application/vnd.code.uri-list') || data.getData('text/uri-list');
  return list.split(/\r?\n/).filter((uri) => uri && !/^(#|https?:)/.test(uri));
}

function carriesFiles({ dataTransfer }: DragEvent): boolean {
  return dataTransfer?.types.some((type) => type === 'Files' || type.endsWith('uri-list')) ?? false;
}

/** Attaches what is dropped anywhere on the page, and lends the same to pasting. */
export function useDrop() {
  const [dragging, setDragging] = useState(false);
  const [problem, setProblem] = useState('');
  const attachFiles = (files: FileList) =>
    void Promise.all([...files].map(attachFile)).then((reasons) =>
      setProblem(reasons.filter(Boolean).join('\n')),
    );

  useEffect(() => {
    const listening = new AbortController();
    const on = (type: 'dragenter' | 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void) =>
      document.addEventListener(
        type,
        (event) => {
          if (!carriesFiles(event)) return;
          // Otherwise the workbench takes the drag over, and opens the file in an editor.
          event.preventDefault();
          event.stopPropagation();
          handle(event);
        },
        listening,
      );
    on('dragenter', () => setDragging(true));
    on('dragover', () => setDragging(true));
    on('dragleave', (event) => setDragging(event.relatedTarget !== null));
    on('drop', ({ dataTransfer }) => {
      setDragging(false);
      if (!dataTransfer) return;
      if (dataTransfer.files.length > 0) attachFiles(dataTransfer.files);
      else post({ kind: 'attachUris', uris: draggedUris(dataTransfer) });
    });
    return () => listening.abort();
  }, []);

  return { dragging, attachFiles, problem, dismiss: () => setProblem('') };
}
