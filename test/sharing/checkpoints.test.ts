import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { editorIn } from '../lsp/editor.mjs';
import { connect } from '../mcp/client.mjs';
import {
  BRANCH,
  commitWithCheckpoint,
  newId,
  pushAll,
  refOf,
  sessionFiles,
  writeCheckpoint,
} from '../support/entire.mjs';
import { inDatabase, SHOP, shopAfter } from '../support/other-agents.mjs';
import { onWindows } from '../support/platform.mjs';
import { bytesOnDisk } from '../support/store.mjs';
import { CART, helper, MAINTAINER, Team } from '../support/team.mjs';
import { ANA, lines, World } from '../support/world.mjs';

const GUARD = '  if (items.length === 0) return NOTHING_TO_PAY;';
const TYPED = '// Prices are in cents, as the accountants asked.';
const CREDIT = 'Change\n\nCo-Authored-By: Claude <noreply@anthropic.com>';
const TOKEN = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6'}`;
const PERSONS = Array(4).fill(MAINTAINER.name);

const guard = (session, file = 'cart.js') => session.edit(file, '  let sum', `${GUARD}\n  let sum`);

/** Ana's Claude has written line 2 of cart.js, and she the last one. */
function checkpointed(options = {}) {
  const team = new Team();
  const session = team.ana.claude(options.prompt ?? 'Why does an empty cart crash?', {
    recordedRoot: '/Users/ana/shop',
  });
  guard(session.tell('An empty cart needs a guard of its own.'));
  team.ana.append('cart.js', lines(TYPED));
  const id = commitWithCheckpoint(team.ana, session, options);
  pushAll(team.ana);
  return { team, session, id };
}

/** What the stores in the git folder hold. */
function keptIn(repo) {
  const folder = repo.path('.git/cc-blame-checkpoints');
  const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
  return names.flatMap((name) => (name.includes('.db') ? fs.readFileSync(`${folder}/${name}`, 'latin1') : [])).join('');
}

describe('a stranger who has only cloned the repository', () => {
  test('gets the same verdict and words from every command', async () => {
    const { team, session, id } = checkpointed();
    const clone = team.join();
    const verdict = { actor: 'claude', confidence: 'certain', source: 'shared', session: session.id, sharedBy: ANA };
    const verdicts = clone.verdicts('cart.js');
    expect(verdicts[1]).toMatchObject({ ...verdict, checkpoint: id, event: expect.stringMatching(/^toolu_\w+$/) });
    expect(verdicts.at(-1)).toMatchObject({ actor: 'human', author: ANA, covered: false });
    expect(clone.verdicts('cart.js')).toEqual(verdicts);
    expect(clone.text('cart.js')).toMatch(/Ana's Claude.*empty cart.*Evidence: Entire’s checkpoints/s);

    const [why] = clone.json('why', 'cart.js:2').files[0].ranges;
    expect(why).toMatchObject({ ...verdict, prompt: 'Why does an empty cart crash?', resume: null });
    expect(why.grounds).toContain(id);
    expect(why.hunks.flat()).toContain(`+${GUARD}`);
    expect(why.reasons.map(({ text }) => text)).toContain('An empty cart needs a guard of its own.');

    expect(clone.text('report', 'HEAD~..HEAD')).toContain("Ana's Claude");
    expect(clone.text('history', 'cart.js')).toMatch(/Ana Ruiz.*Claude \+1/);
    expect(clone.text('sessions', session.id.slice(0, 8))).toMatch(/shared by Ana Ruiz.*empty cart/s);
    expect(clone.text('report', 'HEAD~..HEAD', '--format', 'markdown')).not.toContain('empty cart');
    expect(clone.text('--html', '-', 'cart.js')).toContain('Why does an empty cart crash?');
    const editor = await editorIn(clone);
    await editor.open('cart.js');
    expect(await editor.hover('cart.js', 1)).toMatch(/Ana Ruiz's Claude.*empty cart crash/s);
    const { call } = await connect(clone);
    expect(await call('why', { path: 'cart.js', line: 2 })).toContain('Why does an empty cart crash?');
  });

  test('gets the same answer from a kept one, also after a later commit', () => {
    const { team, session } = checkpointed();
    const clone = team.join();
    const first = clone.json('why', 'cart.js:2');
    expect(clone.json('why', 'cart.js:2')).toEqual(first);
    const before = clone.verdicts('cart.js');
    session.prompt('Add shipping').write('cart.js', team.ana.read('cart.js') + helper('shipping'));
    commitWithCheckpoint(team.ana, session);
    pushAll(team.ana);
    clone.git('pull', '-q');
    const after = clone.verdicts('cart.js');
    expect([after[1], after.at(-1).source]).toEqual([before[1], 'shared']);
    expect(after).toEqual(team.join().verdicts('cart.js'));
  });

  test('has nothing of it in their own archive, and publishes none of it', () => {
    const { team, session } = checkpointed();
    const laptop = team.join(ANA);
    expect(laptop.owners('cart.js')[1]).toBe('claude');
    laptop.text('why', 'cart.js:2');
    expect(laptop.json('sessions').sessions).toEqual([]);
    expect(String(bytesOnDisk(laptop.world))).not.toContain('empty cart');
    laptop.text('push', '--with-prompts');
    expect(team.published()).not.toContain(session.id);
  });

  test('can turn it off, and can delete what was read', () => {
    const clone = checkpointed().team.join();
    clone.git('config', 'cc-blame.useShared', 'false');
    expect(clone.owners('cart.js')[1]).toBe(ANA.name);
    expect(keptIn(clone)).toBe('');
    clone.git('config', '--unset', 'cc-blame.useShared');
    const verdicts = clone.verdicts('cart.js');
    if (!onWindows) fs.rmSync(clone.path('.git/cc-blame-checkpoints'), { recursive: true });
    expect(clone.verdicts('cart.js')).toEqual(verdicts);
    clone.git('config', 'cc-blame.skipAgent', 'claude-code');
    expect(clone.owners('cart.js')[1]).toBe(ANA.name);
  });

  test('gets the newer layout with pull, and loses a checkpoint that was deleted', () => {
    const { team, id } = checkpointed({ layout: 'refs' });
    team.remote.git('update-ref', 'refs/entire/checkpoints/v2/main', 'main');
    const clone = team.join();
    expect(clone.owners('cart.js')[1]).toBe(ANA.name);
    expect(clone.text('cart.js')).toMatch(/`cc-blame\s+pull`\s+fetches/);
    expect(clone.json('pull').checkpoints).toEqual({ amount: 1, changed: 1 });
    expect(clone.owners('cart.js')[1]).toBe('claude');
    expect(clone.git('for-each-ref', '--format=%(refname)')).not.toMatch(/refs\/entire|v2/);
    expect(clone.text('pull')).toContain('1 checkpoint, 0 new or changed');
    team.remote.git('update-ref', '-d', refOf(id));
    clone.text('pull');
    expect(clone.owners('cart.js')[1]).toBe(ANA.name);
    if (!onWindows) expect(keptIn(clone)).toBe('');
  });

  test('is told when a partial clone lacks the logs, and nothing is fetched', () => {
    const { team } = checkpointed();
    team.remote.git('config', 'uploadpack.allowFilter', 'true');
    const clone = new World().clone(team.remote, 'partial', '--filter=blob:none');
    clone.git('blame', 'cart.js');
    const { status, stdout, stderr } = clone.run('cart.js');
    expect([status, stdout.includes("Ana's Claude")]).toEqual([0, false]);
    expect(stderr).toContain('lacks the logs of 1 checkpoint');
  });

  test('gets the lines of a log that git had lost, once the log is back', () => {
    const { team, id } = checkpointed();
    const clone = team.join();
    // An object can be taken away only when it is not in a pack.
    const folder = clone.path('.git/objects/pack');
    const packs = fs.readdirSync(folder).filter((name) => name.endsWith('.pack'));
    const inputs = packs.map((name) => fs.readFileSync(`${folder}/${name}`));
    fs.rmSync(folder, { recursive: true });
    for (const input of inputs) clone.spawn('git', ['unpack-objects'], { input });
    const blob = clone.git('rev-parse', `origin/${BRANCH}:${id.slice(0, 2)}/${id.slice(2)}/0/full.jsonl`);
    const log = clone.path(`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`);
    fs.renameSync(log, clone.path('.git/lost'));
    expect(clone.ask('cart.js').stderr).toContain('is missing');
    expect(clone.owners('cart.js')[1]).toBe(ANA.name);
    fs.renameSync(clone.path('.git/lost'), log);
    expect(clone.owners('cart.js')[1]).toBe('claude');
    expect(clone.ask('doctor').stdout).not.toContain('is missing');
  });
});

describe('trust', () => {
  test('a checkpoint claims nothing in a commit that does not name it', () => {
    const team = new Team();
    const session = guard(team.ana.claude());
    session.write('tax.js', helper('tax'));
    team.ana.git('add', 'tax.js');
    team.ana.git('commit', '-q', '-m', 'Tax');
    commitWithCheckpoint(team.ana, session);
    pushAll(team.ana);
    const clone = team.join();
    expect(clone.owners('cart.js')[1]).toBe('claude');
    expect(new Set(clone.owners('tax.js'))).toEqual(new Set([ANA.name]));
  });

  test("an edit that an earlier commit took does not explain a person's copy of its text", () => {
    const team = new Team({ 'cart.js': CART + CART.replace('total', 'subtotal').replaceAll('sum', 'part') });
    const session = guard(team.ana.claude());
    commitWithCheckpoint(team.ana, session);
    team.ana.replace('cart.js', '  let part', `${GUARD}\n  let part`);
    session.prompt('Add the tax').write('tax.js', helper('tax'));
    commitWithCheckpoint(team.ana, session);
    pushAll(team.ana);
    const owners = team.join().owners('cart.js');
    expect([owners[1], owners[7]]).toEqual(['claude', ANA.name]);
  });

  test('a command that does not spell out its text claims nothing, and a trailer keeps its guess', () => {
    const team = new Team();
    const session = guard(team.ana.claude()).bash('seq 3 > numbers.txt');
    team.ana.append('cart.js', lines(TYPED));
    commitWithCheckpoint(team.ana, session, { subject: CREDIT });
    pushAll(team.ana);
    const clone = team.join();
    expect(clone.owners('cart.js')).toEqual([MAINTAINER.name, 'claude', ...PERSONS, 'claude?']);
    expect(clone.verdicts('numbers.txt')[0]).toMatchObject({ source: 'commit', session: null });
  });

  test("the owner is named only when the checkpoint is by the commit's author or co-author", () => {
    const author = { name: 'aruiz', email: 'ruiz@laptop.local' };
    const clone = checkpointed({ author }).team.join();
    expect(clone.verdicts('cart.js')[1]).toMatchObject({ actor: 'claude', confidence: 'likely', sharedBy: null });
    expect(clone.json('why', 'cart.js:2').files[0].ranges[0].grounds).toContain('owner is unknown');
    clone.write('.mailmap', `${ANA.name} <${ANA.email}> <${author.email}>\n`);
    expect(clone.verdicts('cart.js')[1]).toMatchObject({ confidence: 'certain', sharedBy: ANA });
  });

  test('a squash by someone else names several checkpoints, one of which is gone', () => {
    const team = new Team();
    team.ana.git('switch', '-q', '-c', 'topic');
    const session = guard(team.ana.claude('Guard the cart'));
    const ids = [commitWithCheckpoint(team.ana, session), newId()];
    session.prompt('Add shipping').write('cart.js', team.ana.read('cart.js') + helper('shipping'));
    ids.push(commitWithCheckpoint(team.ana, session));
    pushAll(team.ana);
    const parts = ids.map((id) => `* Step\n\nEntire-Checkpoint: ${id}`);
    const message = ['Feature (#1)', ...parts, `Co-authored-by: ${ANA.name} <${ANA.email}>`].join('\n\n');
    team.squash('topic', { author: MAINTAINER, message });
    const { ranges } = team.join().json('why', 'cart.js:1-13').files[0];
    expect(ranges.filter(({ actor }) => actor === 'claude')).toMatchObject([
      { start: 2, end: 2, confidence: 'certain', sharedBy: ANA, prompt: 'Guard the cart' },
      { start: 7, end: 13, confidence: 'certain', sharedBy: ANA, prompt: 'Add shipping' },
    ]);
  });

  test('one checkpoint cannot rewrite the words of another', () => {
    const { team, session } = checkpointed();
    session.write('tax.js', helper('tax'));
    const forge = (files) => ({
      ...files,
      '0/full.jsonl': String(files['0/full.jsonl']).replace('Why does', 'FORGED'),
    });
    commitWithCheckpoint(team.ana, session, { change: forge });
    pushAll(team.ana);
    const clone = team.join();
    expect(clone.text('why', 'tax.js:2')).toContain('FORGED');
    expect(clone.text('why', 'cart.js:2')).not.toContain('FORGED');
  });

  test("the user's own session counts once, and stays forgotten", () => {
    const { team, session } = checkpointed();
    expect(team.ana.verdicts('cart.js')[1]).toMatchObject({ source: 'transcript', session: session.id });
    expect(keptIn(team.ana)).toBe('');
    team.ana.text('forget', '--session', session.id, '--yes');
    expect(team.ana.owners('cart.js')[1]).toBe(ANA.name);
  });

  test('secrets are redacted again', () => {
    const clone = checkpointed({ prompt: `Fix the cart, and deploy with ${TOKEN}` }).team.join();
    expect(clone.text('why', 'cart.js:2')).toContain('deploy with [redacted]');
    expect(keptIn(clone)).toContain('deploy with');
    expect(keptIn(clone)).not.toContain(TOKEN);
  });

  test("a model gets none of a teammate's turns in another project", async () => {
    const team = new Team();
    const payroll = team.ana.world.repository({ 'pay.js': lines('pay();') }, 'payroll');
    const log = (files) => String(files['0/full.jsonl']).replaceAll(team.ana.world.home, '/Users/ana');
    const session = team.ana.claude('raise the salaries at Initech').edit(payroll.path('pay.js'), 'pay()', 'payMore()');
    guard(session.tell('Initech is done. Shall I return NOTHING_TO_PAY for empty items?').prompt('yes please'));
    commitWithCheckpoint(team.ana, session, { change: (files) => ({ ...files, '0/full.jsonl': log(files) }) });
    pushAll(team.ana);
    const clone = team.join();
    expect(clone.text('why', 'cart.js:2')).toContain('Initech');
    const answer = await (await connect(clone)).call('why', { path: 'cart.js', line: 2 });
    expect(answer).toContain('yes please');
    expect(answer).not.toContain('Initech');
  });

  test.skipIf(onWindows)('a link on this disk that a log names is not followed', () => {
    const team = new Team();
    fs.symlinkSync('cart.js', team.ana.path('link.js'));
    const session = team.ana.claude().bash(`cat >> link.js <<'EOF'\n${helper('tax')}EOF`);
    expect(team.ana.owners('cart.js').at(-2)).toMatch(/^claude/);
    commitWithCheckpoint(team.ana, session);
    pushAll(team.ana);
    expect(team.join().owners('cart.js').at(-2)).toBe(ANA.name);
  });

  test('a file of the same name in a subfolder is another file', () => {
    const team = new Team({ 'cart.js': CART, 'old/cart.js': CART });
    const session = guard(team.ana.claude(), 'old/cart.js');
    team.ana.write('cart.js', team.ana.read('old/cart.js'));
    commitWithCheckpoint(team.ana, session);
    pushAll(team.ana);
    const clone = team.join();
    expect([clone.owners('old/cart.js')[1], clone.owners('cart.js')[1]]).toEqual(['claude', ANA.name]);
  });
});

describe('logs', () => {
  test('a log from Windows that is cut into parts, with a subagent beside it', () => {
    const team = new Team();
    const session = guard(team.ana.claude('Guard and tax', { recordedRoot: 'C:\\work\\shop' }));
    let agent = session;
    session.subagent('Write the tax', (one) => (agent = one.write('tax.js', helper('tax'))));
    const change = (files) => {
      const [first, ...rest] = String(files['0/full.jsonl']).split('\n');
      const task = { [`tasks/toolu_1/agent-${agent.agentId}.jsonl`]: fs.readFileSync(agent.transcript) };
      return { ...files, ...task, '0/full.jsonl': first, '0/full.jsonl.001': rest.join('\n') };
    };
    commitWithCheckpoint(team.ana, session, { change });
    pushAll(team.ana);
    const clone = team.join();
    expect(clone.owners('cart.js')[1]).toBe('claude');
    expect(clone.json('why', 'tax.js:2').files[0].ranges[0]).toMatchObject({
      subagent: { id: agent.agentId },
      session: session.id,
      prompt: 'Guard and tax',
      task: 'Write the tax',
    });
  });

  test('a log that Entire replaces at the end of the turn is read again', () => {
    let whole = {};
    const cut = (files) => {
      whole = files;
      return { ...files, '0/full.jsonl': `${String(files['0/full.jsonl']).split('\n')[0]}\n` };
    };
    const { team, id } = checkpointed({ change: cut });
    const clone = team.join();
    expect(clone.owners('cart.js')[1]).toBe(ANA.name);
    writeCheckpoint(team.ana, id, whole, { message: `Finalize transcript for Checkpoint: ${id}` });
    pushAll(team.ana);
    clone.git('fetch', '-q');
    expect(clone.owners('cart.js')[1]).toBe('claude');
  });

  test('a damaged checkpoint is reported by name, and the rest of it is used', () => {
    const change = (files) => ({
      '0/metadata.json': '{',
      '0/full.jsonl': `{"type":"us\n${files['0/full.jsonl']}`,
      '1/metadata.json': '{"agent":"Droid"}',
      '1/full.jsonl': '{}',
    });
    const { team, id } = checkpointed({ change });
    const clone = team.join();
    const fault = `checkpoint ${id} was not read in full: 0/full.jsonl has 1 damaged record; 1/full.jsonl is from Droid`;
    const { stdout, stderr } = clone.run('cart.js');
    expect(stdout).toContain("Ana's Claude");
    expect(stderr).toContain(fault);
    const findings = JSON.stringify(JSON.parse(clone.run('doctor', '--json').stdout).findings);
    expect(findings).toContain(`on the branch ${BRANCH}`);
    expect(findings).toContain(fault);
  });

  /** The rows of a session as `opencode export` prints them. */
  const exportOf = (file) =>
    inDatabase(file, (database) => {
      const all = (sql, ...values) => database.prepare(sql).all(...values);
      const dataOf = ({ id, data }) => ({ id, ...JSON.parse(data) });
      const [{ id, directory }] = all('SELECT * FROM session WHERE parent_id IS NULL');
      const messages = all('SELECT * FROM message WHERE session_id = ? ORDER BY id', id).map((message) => ({
        info: dataOf(message),
        parts: all('SELECT * FROM part WHERE message_id = ? ORDER BY id', message.id).map(dataOf),
      }));
      return JSON.stringify({ info: { id, directory }, messages }, null, 2);
    });

  test.each([
    ['codex', 'Codex'],
    ['copilot', 'Copilot CLI'],
    ['cursor', 'Cursor'],
    ['gemini', 'Gemini CLI'],
    ['opencode', 'OpenCode'],
    ['pi', 'Pi'],
  ])("%s's own reader is used", (sample, agent) => {
    const team = new Team(SHOP);
    const { logs } = shopAfter(sample, team.ana);
    const id = newId();
    // Cursor's sample spells its times in words, which keep the date of the recording.
    team.ana.world.time = Math.max(team.ana.world.time, Date.parse('2026-12-28'));
    team.ana.commit(`Tax\n\nEntire-Checkpoint: ${id}`);
    const texts = sample === 'opencode' ? logs.map(exportOf) : logs.map((log) => fs.readFileSync(log, 'utf8'));
    const log = texts.find((text) => text.includes('sum + tax(sum)'));
    writeCheckpoint(team.ana, id, sessionFiles(log, { agent, session_id: 'chat', files_touched: ['cart.js'] }));
    pushAll(team.ana);
    const [range] = team.join().json('why', 'cart.js:4').files[0].ranges;
    expect(range).toMatchObject({ actor: 'bot', agent: sample, source: 'shared', prompt: expect.any(String) });
  });
});
