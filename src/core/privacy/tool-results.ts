import type { TokenizerPort } from '../ports';
import { hasCalls, hasResults, type History } from '../transcript/history';
import type { Message, ResultSources } from '../types';
import type { Hidden } from './hidden';
import { textsIn } from './part-texts';

const WITHDRAWN =
  '[Withdrawn: this quoted something that the user has since hidden. If you need the rest and still have the tool, call it again.]';

const FILE_HEADING = /^File (.+?)(?::\d+(?:-\d+)?)?(?: \(.*\))?$/gm;

/** What each of our own tools' results drew on. Other programs' results, in an imported chat, quote nothing of ours. */
export function resultSourcesIn(history: History): Map<Message, ResultSources> {
  const { messages } = history;
  const found = new Map<Message, ResultSources>();
  for (let position = 1; position < messages.length; position++) {
    const [call, results] = [messages[position - 1]!, messages[position]!];
    if (results.sources) found.set(results, results.sources);
    else if (call.reply && hasCalls(call) && hasResults(results))
      found.set(results, guessSources(results, position, history));
  }
  return found;
}

/** Format 1 did not record them: files are known by their headings, and any earlier message may be quoted. */
function guessSources(
  results: Message,
  position: number,
  { attachments, marks, positions }: History,
): ResultSources {
  const paths = textsIn(results.parts).flatMap((text) =>
    Array.from(text.matchAll(FILE_HEADING), ([, path]) => path!),
  );
  return {
    files: [...attachments.values()].flatMap(({ attachment: { id, label } }) =>
      paths.flatMap((path) =>
        path.startsWith(label) || label.startsWith(`${path}:`) ? { attachment: id, path } : [],
      ),
    ),
    messages: [...marks.keys()].filter((id) => positions.has(id) && positions.indexOf(id) < position),
  };
}

/** Puts stubs in place of results that quote something hidden. They stay results, so that their calls remain valid. */
export class ResultStubs {
  private readonly stubs = new WeakMap<Message, Message>();

  constructor(private readonly tokenizer: TokenizerPort) {}

  async withdraw(results: Map<Message, ResultSources>, hidden: Hidden): Promise<Map<Message, Message>> {
    const withdrawn = new Map<Message, Message>();
    // A result can quote an earlier result.
    const gone = new Set(hidden.leftOut);
    for (const [message, { files, messages }] of results) {
      if (!files.some((file) => hidden.has(file)) && !messages.some((id) => gone.has(id))) continue;
      withdrawn.set(message, this.stubs.get(message) ?? (await this.makeStub(message)));
      gone.add(message.id);
    }
    return withdrawn;
  }

  private async makeStub(message: Message): Promise<Message> {
    const parts = message.parts.flatMap(({ functionResponse }) =>
      functionResponse ? { functionResponse: { ...functionResponse, response: { output: WITHDRAWN } } } : [],
    );
    const [tokens = 0] = await this.tokenizer.countParts([parts]);
    const stub = { ...message, parts, tokens };
    this.stubs.set(message, stub);
    return stub;
  }
}
