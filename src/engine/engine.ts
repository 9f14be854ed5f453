import { closeBlobReaders } from '../git/blobs.ts';
import { askGit, withVariables } from '../git/run.ts';
import type { Reader } from '../model/reader.ts';
import { Context, type EngineOptions, type Request } from '../queries/context.ts';
import { readEnvironment } from './environment.ts';
import { type Audience, admit } from './gate.ts';

/** The one interface of every front end. Each function in `queries/` declares its own request and result. */
export type Engine = ReturnType<typeof openEngine>;

/**
 * Opens the engine for one reader. Each question ingests what is new and reads HEAD and the settings afresh, so no
 * answer is stale. Results are plain data, and hold only what `reader` may see. A question is for the user alone unless
 * it lists other readers. The store is opened, and a question's code is loaded, on first use.
 */
export function openEngine(reader: Reader, options: EngineOptions = {}) {
  const context = new Context(reader, readEnvironment(options.variables), options);
  type Question<Input, Output> = (context: Context, request: Input) => Output;

  const finish = (): void => {
    closeBlobReaders();
    context.flush();
  };

  const question =
    <Input extends object, Result>(load: () => Promise<Question<Input, Promise<Result>>>, audience: Audience = []) =>
    (request: Input): Promise<Result> =>
      withVariables(options.variables, async () => {
        const release = await admit(context, audience, request);
        return (await load())(context, request).then(release).finally(finish);
      });

  const stream = <Input extends object, Item>(
    load: () => Promise<Question<Input, AsyncGenerator<Item>>>,
    audience: Audience = [],
  ) =>
    async function* (request: Input): AsyncGenerator<Item> {
      const release = await admit(context, audience, request);
      const items = (await load())(context, request);
      // A generator runs in the async context of whoever asks for its next item, so each step sets the variables again.
      const next = (): Promise<IteratorResult<Item>> => withVariables(options.variables, () => items.next());
      try {
        for (let step = await next(); !step.done; step = await next()) yield release(step.value);
      } finally {
        await items.return(undefined);
        finish();
      }
    };

  return {
    blame: question(async () => (await import('../queries/blame.ts')).blame, ['model']),
    porcelain: question(async () => (await import('../queries/porcelain.ts')).porcelain),
    page: question(async () => (await import('../queries/html-page.ts')).page, ['page']),
    why: question(async () => (await import('../queries/why.ts')).why, ['model']),
    history: question(async () => (await import('../queries/history.ts')).history, ['model']),
    report: question(async () => (await import('../queries/report/report.ts')).report, ['others']),
    period: question(async () => (await import('../queries/report/period.ts')).period, ['others']),
    isPath: question(async () => (await import('../queries/names.ts')).isPath),
    isCommit: question(async () => (await import('../queries/names.ts')).isCommit),
    commits: stream(async () => (await import('../queries/commits.ts')).commits, ['others']),

    annotate: question(async () => (await import('../queries/annotate.ts')).annotate),
    explain: question(async () => (await import('../queries/annotate.ts')).explain),
    place: question(async () => (await import('../queries/names.ts')).place, ['model']),
    search: question(async () => (await import('../queries/activity/search.ts')).search, ['model']),
    sessionLines: question(async () => (await import('../queries/session/lines.ts')).sessionLines),
    watch: stream(async () => (await import('../queries/watch.ts')).watch),

    log: question(async () => (await import('../queries/activity/log.ts')).log),
    follow: stream(async () => (await import('../queries/activity/follow.ts')).follow),
    sessions: question(async () => (await import('../queries/activity/sessions.ts')).sessions),
    session: question(async () => (await import('../queries/activity/session.ts')).session),
    sessionPatch: question(async () => (await import('../queries/session/patch.ts')).sessionPatch),
    compare: question(async () => (await import('../queries/activity/compare.ts')).compare),
    surprises: question(async () => (await import('../queries/activity/surprises.ts')).surprises),

    archive: question(async () => (await import('../queries/archive.ts')).archive),
    forget: question(async () => (await import('../queries/forget.ts')).forget),
    doctor: question(async () => (await import('../queries/doctor.ts')).doctor),
    init: question(async () => (await import('../queries/setup.ts')).init),
    uninstall: question(async () => (await import('../queries/setup.ts')).uninstall),
    push: question(async () => (await import('../queries/team.ts')).push),
    pushHook: question(async () => (await import('../queries/push-hook.ts')).pushHook),
    pull: question(async () => (await import('../queries/team.ts')).pull),
    refresh: question(async () => (await import('../queries/team.ts')).refresh),

    /** Returns the pager that git would use. */
    pager: ({ folder }: Request): Promise<string | null> =>
      withVariables(options.variables, () => askGit(folder, ['var', 'GIT_PAGER'])),
    close: (): void => context.close(),
  };
}
