// This file spells PowerShell's plain statements as Bash would, so that one reader serves both. Any other statement
// becomes a call of an unknown program.

interface Token {
  /** The token as it stands in the command. */
  raw: string;
  /** The token as a word for Bash, or null for an operator or a bracket. */
  word: string | null;
}

const UNKNOWN_PROGRAM = 'another-shell';
const UNKNOWN_VALUE = '"$UNKNOWN"';
const MAX_CHARS = 200_000;
const MAX_DEPTH = 20;
const TOKEN =
  /@'\r?\n[\s\S]*?\n'@|@"\r?\n[\s\S]*?\n"@|#.*|`\r?\n|&&|\|\||[\d*]?>&\d|[\d*]?>>?|[;|\n&(){},]|(?:'(?:''|[^'])*'|"(?:`[\s\S]|""|[^"`])*"|[^\s;|&(){},>'"])+|['"]/g;
const PIECE = /'((?:''|[^'])*)'|"((?:`[\s\S]|""|[^"`])*)"|([^'"]+)/g;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
const SWITCH = /^-(?:force|recurse|append|nonewline|raw|passthru|verbose|whatif|noclobber|confirm.*)$/;
const ONLY_READS =
  /^(?:(?:get|select|test|measure|format|sort|where|resolve|join|split|compare)-\w+|write-(?:host|error|warning)|out-(?:null|string|host)|start-sleep|dir|gci|sls|select)$/;

export function translatePowerShell(command: string): string {
  const raws = command.length > MAX_CHARS ? ['"'] : (command.match(TOKEN) ?? []);
  if (raws.some((raw) => raw === '"' || raw === "'")) return UNKNOWN_PROGRAM;
  const tokens = raws.filter((raw) => !/^(?:#|`\r?\n)/.test(raw)).map((raw) => ({ raw, word: translateWord(raw) }));
  return translateScript(tokens, 0);
}

function translateScript(tokens: Token[], depth: number): string {
  if (depth > MAX_DEPTH) return UNKNOWN_PROGRAM;
  const continued = tokens.filter(
    ({ raw }, at) => raw !== '\n' || !/^(?:\||&&|\|\||,)$/.test(tokens[at - 1]?.raw ?? ''),
  );
  const statements = split(continued, /^[;\n]$/).filter(({ part }) => part.length);
  return statements.map(({ part }) => translateStatement(part, depth)).join('\n') || ':';
}

function translateStatement(tokens: Token[], depth: number): string {
  const [first, second, ...value] = tokens;
  // `if ($?) { … }` is how older PowerShell spells `&&`.
  if (/^(?:if|else|elseif)$/i.test(first?.raw ?? '')) {
    const blocks = split(tokens, /^\}$/).map(({ part }) => part.slice(part.findIndex(({ raw }) => raw === '{') + 1));
    return blocks.map((block) => `if true; then\n${translateScript(block, depth + 1)}\nfi`).join('\n');
  }
  const name = second?.raw === '=' && /^\$(?:env:)?([A-Za-z_]\w*)$/i.exec(first?.raw ?? '')?.[1]?.toLowerCase();
  if (name && value.length === 1 && isValue(value[0])) return `${name}=${value[0]?.word}`;
  const stages = split(name ? value : tokens, /^(?:\||&&|\|\|)$/);
  const pipeline = stages.map(({ part, end }) => `${translateStage(part)} ${end}`).join(' ');
  return name ? `${pipeline}\n${name}=${UNKNOWN_VALUE}` : pipeline;
}

function translateStage(all: Token[]): string {
  const start = all.findIndex(({ raw }) => /^[\d*]?>/.test(raw));
  const tokens = start < 0 ? all : all.slice(0, start);
  const redirects = all
    .slice(tokens.length)
    .map(({ raw, word }) =>
      /^\$null$/i.test(raw) ? '/dev/null' : (word ?? raw.replace('*', '').replace(/^[^\d>].*/s, UNKNOWN_VALUE)),
    );
  return [translateProgram(tokens), ...redirects].join(' ');
}

function translateProgram(tokens: Token[]): string {
  const [first, ...rest] = tokens[0]?.raw === '&' ? tokens.slice(1) : tokens;
  const name = first?.raw.toLowerCase() ?? '';
  if (ONLY_READS.test(name) && !/^get-content$/.test(name)) return 'ls';
  if (!first?.word || rest.some(({ raw, word }) => word === null && raw !== ',')) return UNKNOWN_PROGRAM;
  if (first === tokens[0] && isValue(first)) return rest.length ? UNKNOWN_PROGRAM : `printf '%s\\n' ${first.word}`;
  const plain = rest.map(({ raw, word }) => word ?? raw);
  return translateCmdlet(name, rest) ?? [first.word.replace(/\.(?:exe|cmd)(?='?$)/i, ''), ...plain].join(' ');
}

/** Translates a cmdlet that reads or writes files. Returns null for any other command. */
function translateCmdlet(name: string, tokens: Token[]): string | null {
  const { named, positional } = parseParameters(tokens);
  const take = (...keys: string[]): string[] | undefined =>
    keys.map((key) => named.get(key)).find(Boolean) ?? positional.shift();
  const paths = (take('-path', '-literalpath', '-filepath') ?? [UNKNOWN_VALUE]).map(asPath).join(' ');
  if (named.has('-whatif')) return ':';
  if (/^(?:set-content|add-content|out-file|tee-object|new-item)$/.test(name)) {
    const values = take('-value', '-inputobject');
    if (name === 'new-item' && !values) return ':';
    const format = named.has('-nonewline') || name === 'new-item' ? '%s' : '%s\\n';
    const source = values ? `printf '${format}' ${values.join(' ')} | ` : '';
    return `${source}tee ${name === 'add-content' || named.has('-append') ? '-a ' : ''}${paths}`;
  }
  // A filter leaves it open which files are meant.
  if (['-filter', '-include', '-exclude'].some((key) => named.has(key)) && /-item$/.test(name)) return UNKNOWN_PROGRAM;
  if (/^(?:remove-item|rm|del|ri)$/.test(name)) return `rm ${paths}`;
  if (/^(?:set-location|push-location|cd|sl)$/.test(name)) return `cd ${paths}`;
  if (name === 'pop-location') return 'popd';
  if (/^(?:get-content|gc|cat|type)$/.test(name))
    return `${named.size > Number(named.has('-raw')) ? 'head' : 'cat'} ${paths}`;
  if (/^(?:write-output|echo)$/.test(name))
    return `printf '%s\\n' ${tokens.flatMap(({ word }) => word ?? []).join(' ')}`;
  const copier = /^(?:copy-item|cp|copy)$/.test(name) ? 'cp' : /^(?:move-item|mv|move)$/.test(name) ? 'mv' : null;
  return copier && `${copier} ${paths} ${asPath(take('-destination')?.[0] ?? UNKNOWN_VALUE)}`;
}

/** Separates named parameters from positional ones. Each value is a list, as in `-Path a, b`. */
function parseParameters(tokens: Token[]): { named: Map<string, string[]>; positional: string[][] } {
  const named = new Map<string, string[]>();
  const positional: string[][] = [];
  let open: string[] | undefined;
  let last: string[] = [];
  for (const { raw, word } of tokens) {
    if (word === null) open = last;
    else if (/^-[a-z]/i.test(raw)) {
      last = [];
      named.set(raw.toLowerCase(), last);
      open = SWITCH.test(raw.toLowerCase()) ? undefined : last;
    } else {
      last = open ?? [];
      last.push(word);
      if (!open) positional.push(last);
      open = undefined;
    }
  }
  return { named, positional };
}

/** Cuts at the operators that stand outside brackets, or at the bracket that closes the last one open. */
function split(tokens: Token[], operator: RegExp): { part: Token[]; end: string }[] {
  const parts = [{ part: [] as Token[], end: '' }];
  let depth = 0;
  for (const token of tokens) {
    const { raw, word } = token;
    if (word === null) depth += Number(raw === '(' || raw === '{') - Number(raw === ')' || raw === '}');
    const current = parts.at(-1) as (typeof parts)[number];
    if (word !== null || depth > 0 || !operator.test(raw)) current.part.push(token);
    else {
      current.end = raw;
      parts.push({ part: [], end: '' });
    }
  }
  return parts;
}

function isValue(token: Token | undefined): boolean {
  return /^(?:@?['"]|\$|\d+$)/.test(token?.raw ?? '');
}

function translateWord(raw: string): string | null {
  if (/^(?:[;|\n&(){},]|[\d*]?>)/.test(raw)) return null;
  const [, mark, body = ''] = /^@(['"])\r?\n([\s\S]*?)\r?\n['"]@$/.exec(raw) ?? [];
  if (mark) return mark === "'" ? quote(body) : expand(body);
  return raw.replace(PIECE, (_, single, double, bare) => {
    if (single !== undefined) return quote(single.replaceAll("''", "'"));
    if (double !== undefined) return expand(double.replaceAll('""', '"'));
    return asPath(bare).split('*').map(expand).join('*');
  });
}

/**
 * Translates text in double quotes. A variable stays a variable, and an expression that would have to be run becomes an
 * unknown value.
 */
function expand(text: string): string {
  return text.replace(
    /`([\s\S])|\$(?:env:)?([A-Za-z_]\w*)|(\$[({][^)}]*[)}]?)|[^`$]+|[`$]/gi,
    (whole, escaped, name, code) => {
      if (name) return `"\${${name.toLowerCase()}}"`;
      return code ? UNKNOWN_VALUE : quote(escaped === undefined ? whole : (ESCAPES[escaped] ?? escaped));
    },
  );
}

const quote = (text: string): string => (/^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`);
const asPath = (word: string): string => word.replaceAll('\\', '/');
