import { askGit } from '../git/run.ts';
import type { Reader } from '../model/reader.ts';
import { Context, type EngineOptions, type Request } from './context.ts';
import { type Audience, admit } from './gate.ts';

/** The one interface of every front end. Each function in `questions/` declares its own request and result. */
export type Engine = ReturnType<typeof openEngine>;

/**
 * Each question ingests what is new and reads HEAD and the settings afresh, so no answer is stale. Results are plain
 * data, and hold only what `reader` may see. A question is for the user alone unless it lists other readers. The store
 * is opened, and a question's code is loaded, on first use.
 */
export function openEngine(reader: Reader, options: EngineOptions = {}) {
  const context = new Context(reader, options);
  type Question<Input, Output> = (context: Context, request: Input) => Output;

  const question =
    <Input extends object, Result>(load: () => Promise<Question<Input, Promise<Result>>>, audience: Audience = []) =>
    async (request: Input): Promise<Result> => {
      const release = await admit(context, audience, request);
      return (await load())(context, request)
        .then(release)
        .finally(() => context.flush());
    };

  const stream = <Input extends object, Item>(
    load: () => Promise<Question<Input, AsyncIterable<Item>>>,
    audience: Audience = [],
  ) =>
    async function* (request: Input): AsyncGenerator<Item> {
      const release = await admit(context, audience, request);
      try {
        for await (const item of (await load())(context, request)) yield release(item);
      } finally {
        context.flush();
      }
    };

  return {
    blame: question(async () => (await import('./questions/blame.ts')).blame, ['model']),
    porcelain: question(async () => (await import('./questions/porcelain.ts')).porcelain),
    page: question(async () => (await import('./questions/page.ts')).page, ['page']),
    why: question(async () => (await import('./questions/why.ts')).why, ['model']),
    history: question(async () => (await import('./questions/history.ts')).history, ['model']),
    report: question(async () => (await import('./questions/report.ts')).report, ['others']),
    period: question(async () => (await import('./questions/period.ts')).period, ['others']),
    isPath: question(async () => (await import('./questions/names.ts')).isPath),
    isCommit: question(async () => (await import('./questions/names.ts')).isCommit),
    commits: stream(async () => (await import('./questions/commits.ts')).commits, ['others']),

    annotate: question(async () => (await import('./questions/annotate.ts')).annotate),
    explain: question(async () => (await import('./questions/annotate.ts')).explain),
    place: question(async () => (await import('./questions/place.ts')).place, ['model']),
    search: question(async () => (await import('./questions/search.ts')).search, ['model']),
    sessionLines: question(async () => (await import('./questions/session-lines.ts')).sessionLines),
    watch: stream(async () => (await import('./questions/watch.ts')).watch),

    log: question(async () => (await import('./questions/log.ts')).log),
    follow: stream(async () => (await import('./questions/log.ts')).follow),
    sessions: question(async () => (await import('./questions/sessions.ts')).sessions),
    session: question(async () => (await import('./questions/sessions.ts')).session),
    sessionPatch: question(async () => (await import('./questions/sessions.ts')).sessionPatch),
    compare: question(async () => (await import('./questions/sessions.ts')).compare),
    surprises: question(async () => (await import('./questions/surprises.ts')).surprises),

    archive: question(async () => (await import('./questions/archive.ts')).archive),
    forget: question(async () => (await import('./questions/forget.ts')).forget),
    doctor: question(async () => (await import('./questions/setup.ts')).doctor),
    init: question(async () => (await import('./questions/setup.ts')).init),
    uninstall: question(async () => (await import('./questions/setup.ts')).uninstall),
    push: question(async () => (await import('./questions/team.ts')).push),
    pushHook: question(async () => (await import('./questions/push-hook.ts')).pushHook),
    pull: question(async () => (await import('./questions/team.ts')).pull),
    refresh: question(async () => (await import('./questions/team.ts')).refresh),

    /** The pager that git would use. */
    pager: ({ folder }: Request): Promise<string | null> => askGit(folder, ['var', 'GIT_PAGER']),
    close: (): void => context.close(),
  };
}
