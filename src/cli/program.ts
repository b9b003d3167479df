import { Command, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { DEFAULT_SETTINGS, STRATEGIES } from '../core/common';
import type { AskOptions } from './ask';
import { limitCompiler } from './compiler-limits';
import type { CountOptions } from './count';
import type { DoctorOptions } from './doctor';
import { EXIT } from './exit-codes';
import type { PackOptions } from './pack';
import type { ProxyFlags } from './proxy';
import { confirmAboveOption, dailyCapOption, tierOption } from './spending-options';
import { printable } from './terminal';
import type { UsageOptions } from './usage';

const ENVIRONMENT_HELP = `
Environment:
  GEMINI_API_KEY          your key, from https://aistudio.google.com/apikey
  GOOGLE_GEMINI_BASE_URL  another endpoint for the Gemini API
  LEEWAY_HOME             where chats and usage are stored`;

const ASK_EXAMPLES = `
Examples:
  leeway ask --attach src "Where are failed requests retried?"
  git diff | leeway ask --attach - "Review this"
  leeway ask --attach src "Rename total to sum" | git apply`;

/** Runs one command and gives its exit code. Each command's code is loaded only when it is the one to run. */
export async function runProgram(argv: string[]): Promise<number> {
  let code: number = EXIT.finished;
  const program = new Command('leeway')
    .description('Gemini chat that fits any input to the token limit.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText('afterAll', ENVIRONMENT_HELP)
    .hook('preAction', (_, command) => {
      if (['ask', 'count', 'pack'].includes(command.name())) limitCompiler();
    });
  const encoding = () => new Option('--encoding <name>', 'of files with no byte order mark (default: utf8)');
  const include = () =>
    new Option('--include <glob>', 'take only these files of a folder; repeatable').argParser(addGlobs);
  const exclude = () =>
    new Option('--exclude <glob>', 'leave these files out; repeatable').argParser(addGlobs);

  program
    .command('ask')
    .description('ask a question, and print the answer')
    .argument('<question>', 'in quotes, or "-" to read it from stdin', notBlank)
    .option('--attach <path>', 'attach a file or folder, or "-" for stdin; repeatable', addPath)
    .option('--chat <name>', 'continue this chat, or create it; otherwise nothing is saved', notBlank)
    .option(
      '--import <file>',
      'start from a Content[] file, the editor’s JSON export, or a Gemini CLI or AI Studio chat',
      notBlank,
    )
    .option('--model <id>', 'the model to ask', modelId, DEFAULT_SETTINGS.model)
    .option('--max-context <tokens>', 'the most that one request may carry', tokenCount)
    .option(
      '--focus <tokens>',
      'room for attachments that do not fit whole',
      tokenCount,
      DEFAULT_SETTINGS.focusTokens,
    )
    .addOption(
      new Option('--strategy <name>', 'how to compress the history')
        .choices(STRATEGIES)
        .default(DEFAULT_SETTINGS.compression.strategy),
    )
    .addOption(
      new Option('--read <mode>', 'how to read attachments (default: whole if they fit, else focus)')
        .choices(['whole', 'focus', 'everything'])
        .conflicts('readEverything'),
    )
    .option('--read-everything', 'the same as --read everything: as many requests as it takes')
    .addOption(include())
    .addOption(exclude())
    .addOption(encoding())
    .addOption(tierOption())
    .addOption(confirmAboveOption())
    .addOption(dailyCapOption())
    .option('--dry-run', 'print the request as JSON; send and save nothing')
    .option('--yes', 'accept the cost, and the passing of the daily cap')
    .option('--allow-secrets', 'send the question, stdin and named files unmasked, even a .env')
    .addHelpText('after', ASK_EXAMPLES)
    .action(async (question: string, options: AskOptions) => {
      code = await (await import('./ask')).ask(question, options);
    });

  const proxyCommand = (name: string) =>
    program
      .command(name)
      .option('--max-context <tokens>', 'the most that one request may carry', tokenCount)
      .addOption(tierOption())
      .addOption(dailyCapOption());

  proxyCommand('run')
    .description('run a Gemini client, such as Gemini CLI, within its token limits')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the command and its arguments')
    .passThroughOptions()
    .action(async (command: string[], flags: ProxyFlags) => {
      code = await (await import('./run')).run(command, flags);
    });

  proxyCommand('serve')
    .description('do the same for any client on this machine, and print the variables to set')
    .option('--port <number>', 'the port on 127.0.0.1 (default: a free one)', portNumber)
    .action(async (flags: ProxyFlags) => (await import('./serve')).serve(flags));

  program
    .command('pack')
    .description('print files as text for any chat, fitted to a budget; needs no key')
    .argument('<path...>', 'files or folders', addPath)
    .option(
      '--budget <tokens>',
      "the most to print (default: the model's window, or a Focus of 100000)",
      tokenCount,
    )
    .option(
      '--question <text>',
      'chooses the parts if not all fit, and ends the text; "-" reads stdin',
      notBlank,
    )
    .addOption(include())
    .addOption(exclude())
    .addOption(encoding())
    .action(async (paths: string[], options: PackOptions) => (await import('./pack')).pack(paths, options));

  program
    .command('count')
    .description('count the tokens of files and folders, offline')
    .argument('<path...>', 'files or folders', addPath)
    .addOption(new Option('--tree', 'sum by folder').conflicts('json'))
    .option('--json', 'print {"tokens", "files", "skipped"}')
    .addOption(encoding())
    .action(async (paths: string[], options: CountOptions) =>
      (await import('./count')).count(paths, options),
    );

  program
    .command('doctor')
    .description('check the endpoint, proxy, sign-in and model, for less than a cent')
    .option('--model <id>', 'the model to try', modelId, DEFAULT_SETTINGS.model)
    .action(async (options: DoctorOptions) => {
      code = await (await import('./doctor')).doctor(options);
    });

  program
    .command('usage')
    .description("sum the tokens and costs of Leeway and of Gemini CLI's sessions, offline")
    .option('--json', 'print {"rows", "total"}')
    .option('--since <date>', 'from this day on, as 2027-01-31', localMidnight)
    .addOption(
      new Option('--by <key>', 'what a row is')
        .choices(['day', 'month', 'model', 'project', 'source', 'session'])
        .default('day'),
    )
    .option('--no-gemini-cli', "leave Gemini CLI's session files unread")
    .action(async (options: UsageOptions) => (await import('./usage')).usage(options));

  program
    .command('export')
    .description("print a chat's whole transcript as Markdown")
    .requiredOption('--chat <name>', 'the name given to "leeway ask"', notBlank)
    .action(async ({ chat }: { chat: string }) => (await import('./export')).exportChat(chat));

  await program.parseAsync(argv);
  return code;
}

/** An unset shell variable gives an empty path, which would otherwise mean the whole working folder. */
function notBlank(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

function addPath(path: string, paths: string[] = []): string[] {
  paths.push(notBlank(path));
  return paths;
}

/** Commas part globs, except within braces. */
function addGlobs(value: string, globs: string[] = []): string[] {
  const added = value.split(/,(?![^{]*\})/).map((glob) => notBlank(glob).trim());
  if (added.some((glob) => glob.startsWith('!')))
    throw new InvalidArgumentError('A glob cannot begin with "!". Use --include and --exclude together.');
  return [...globs, ...added];
}

function tokenCount(value: string): number {
  if (!/^[1-9](\d{0,11}|\d{0,2}([,_]\d{3}){1,3})$/.test(value)) {
    throw new InvalidArgumentError('Give a whole number of tokens above zero, such as 100000.');
  }
  return Number(value.replace(/[,_]/g, ''));
}

function portNumber(value: string): number {
  if (!/^\d{1,5}$/.test(value) || Number(value) > 65_535)
    throw new InvalidArgumentError('Give a port from 1 to 65535.');
  return Number(value);
}

function localMidnight(value: string): number {
  const [, year, month, day] = (/^(\d{4})-?(\d\d)-?(\d\d)$/.exec(value) ?? []).map(Number);
  const date = new Date(year!, month! - 1, day);
  if (date.getMonth() + 1 !== month || date.getDate() !== day)
    throw new InvalidArgumentError('Give a day such as 2027-01-31.');
  return date.getTime();
}

/** The id becomes part of the request's address. */
function modelId(value: string): string {
  const id = value.replace(/^models\//, '');
  if (!/^[a-z0-9][\w.@-]*$/i.test(id))
    throw new InvalidArgumentError(`Give a model id, such as ${DEFAULT_SETTINGS.model}.`);
  return id;
}
