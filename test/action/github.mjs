// Stands in for GitHub: the API for issue comments on loopback, and a runner that starts the action as action.yml says.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { json, text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const JOB_USER = { login: 'github-actions[bot]', type: 'Bot' };
export const TOKEN = 'made-up-token';
const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const COMMENTS = '/repos/acme/shop/issues/7/comments';
const MAX_COMMENT_CHARS = 65_536;
const FORBIDDEN = [403, { message: 'Resource not accessible by integration' }];

export class GitHub {
  comments = [];
  /** Each request, as its method and path. */
  requests = [];
  /** The values of each request's Authorization header. */
  credentials = [];
  /** Whom the token belongs to. */
  user = JOB_USER;
  isReadOnly = false;
  /** A status, a body and headers that answer every request. */
  failure = null;

  async start() {
    this.server = http.createServer(async (request, response) => {
      const [status, body, headers] = await this.#answer(request);
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    });
    await once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    return this;
  }

  addComment(user, body) {
    this.comments.push({ id: 1000 + this.comments.length, user, body });
    return this.comments.at(-1);
  }

  async #answer(request) {
    const { pathname, searchParams } = new URL(request.url, this.url);
    const call = `${request.method} ${pathname}`;
    this.requests.push(call);
    this.credentials.push(request.headersDistinct.authorization);
    if (this.failure) return this.failure;
    if (!new RegExp(`^(?:token|bearer) ${TOKEN}$`, 'i').test(request.headers.authorization))
      return [401, { message: 'Bad credentials' }];
    if (call === 'GET /user') return this.user.type === 'Bot' ? FORBIDDEN : [200, this.user];
    if (call === `GET ${COMMENTS}`) return this.#listComments(searchParams);
    const edited = this.comments.find(({ id }) => call === `PATCH /repos/acme/shop/issues/comments/${id}`);
    if (!edited && call !== `POST ${COMMENTS}`) return [404, { message: 'Not Found' }];
    if (this.isReadOnly) return FORBIDDEN;
    const { body } = await json(request);
    if (!body || body.length > MAX_COMMENT_CHARS) return [422, { message: 'Validation Failed' }];
    return edited ? [200, Object.assign(edited, { body })] : [201, this.addComment(this.user, body)];
  }

  #listComments(query) {
    const [page, size] = [Number(query.get('page') ?? 1), Math.min(Number(query.get('per_page') ?? 30), 100)];
    const link = `<${this.url}${COMMENTS}?per_page=${size}&page=${page + 1}>; rel="next"`;
    return [200, this.comments.slice((page - 1) * size, page * size), page * size < this.comments.length && { link }];
  }

  /** Runs the action of the package at `root` in a checkout, for pull request 7 between two commits. */
  async runAction(checkout, { base, head, fork, inputs, env, root = ROOT }) {
    const manifest = fs.readFileSync(path.join(root, 'action.yml'), 'utf8');
    const temp = fs.mkdtempSync(`${checkout.world.home}/runner-`);
    const repo = { clone_url: 'https://github.example/acme/shop.git' };
    const ends = { base: { sha: base, repo }, head: { sha: head, repo: fork ? { clone_url: fork } : repo } };
    fs.writeFileSync(`${temp}/event`, JSON.stringify(head ? { pull_request: { number: 7, ...ends } } : {}));
    for (const name of ['summary', 'output']) fs.writeFileSync(`${temp}/${name}`, '');
    const defaults = [...manifest.matchAll(/^ {2}([\w-]+):\n.*\n {4}default: "?(.*?)"?$/gm)].map((row) => row.slice(1));
    const given = Object.entries({ ...Object.fromEntries(defaults), token: TOKEN, ...inputs });
    const child = spawn(process.execPath, [path.join(root, /^ {2}main: (.*)/m.exec(manifest)[1])], {
      cwd: checkout.root,
      stdio: ['ignore', 'pipe', 'pipe'],
      env: {
        ...checkout.world.env,
        ...Object.fromEntries(given.map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value])),
        GITHUB_API_URL: this.url,
        GITHUB_SERVER_URL: 'https://github.example',
        GITHUB_REPOSITORY: 'acme/shop',
        GITHUB_WORKSPACE: checkout.root,
        GITHUB_EVENT_PATH: `${temp}/event`,
        GITHUB_STEP_SUMMARY: `${temp}/summary`,
        GITHUB_OUTPUT: `${temp}/output`,
        RUNNER_TEMP: temp,
        ...env,
      },
    });
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    const written = fs.readFileSync(`${temp}/output`, 'utf8').matchAll(/^([\w-]+)<<(\S+)\r?\n(.*?)\r?\n\2/gms);
    return {
      status,
      log: stdout + stderr,
      /** The annotations, as the workflow commands that make them. */
      annotations: stdout.split(/\r?\n/).filter((line) => /^\s*::(?:notice|warning|error)/.test(line)),
      summary: fs.readFileSync(`${temp}/summary`, 'utf8'),
      outputs: Object.fromEntries([...written].map(([, name, , value]) => [name, value])),
    };
  }
}
