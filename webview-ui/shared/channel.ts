export interface Channel<Outgoing, Incoming> {
  post: (message: Outgoing) => void;
  /** Returns the function that stops listening. */
  listen: (listener: (message: Incoming) => void) => () => void;
}

/** The page's line to the extension host. VS Code hands it out once, so a page opens one. */
export function openChannel<Outgoing, Incoming>(): Channel<Outgoing, Incoming> {
  const editor = acquireVsCodeApi();
  return {
    post: (message) => editor.postMessage(message),
    listen(listener) {
      const receive = (event: MessageEvent<Incoming>) => listener(event.data);
      window.addEventListener('message', receive);
      return () => window.removeEventListener('message', receive);
    },
  };
}
