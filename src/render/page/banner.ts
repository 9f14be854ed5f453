import { attempt } from '../../util/errors.ts';
import { element } from './dom.ts';
import { report } from './report.ts';

const THEME_KEY = 'cc-blame-theme';

export function renderBanner(): HTMLElement {
  return element('header', [
    createSkipLink('Skip to the filters', '.filter'),
    createSkipLink('Skip to the files or the code', '#code, tbody a'),
    element('span.brand', [element('span.logo'), 'cc-blame']),
    element('span.subtitle', `${report.title} · ${report.subtitle}`),
    report.hasPrompts
      ? element('span.notice.warning', 'This page contains prompts and source code')
      : element('span.notice', 'This page contains source code, and no prompts'),
    createThemeButton(),
  ]);
}

/**
 * Makes a link that moves the focus. It cannot be a plain link to an id, because the URL's fragment holds the `Place`.
 */
function createSkipLink(text: string, target: string): HTMLElement {
  const link = element('a.skip', text, { href: '#' });
  link.addEventListener('click', (event) => {
    event.preventDefault();
    document.querySelector<HTMLElement>(target)?.focus();
  });
  return link;
}

function createThemeButton(): HTMLElement {
  const { style } = document.documentElement;
  // A browser may refuse storage, as in a sandboxed frame.
  style.colorScheme = attempt(() => localStorage.getItem(THEME_KEY)) ?? '';
  const button = element('button', 'Light / dark', { type: 'button' });
  button.addEventListener('click', () => {
    const isDark = style.colorScheme
      ? style.colorScheme === 'dark'
      : matchMedia('(prefers-color-scheme: dark)').matches;
    style.colorScheme = isDark ? 'light' : 'dark';
    attempt(() => localStorage.setItem(THEME_KEY, style.colorScheme));
  });
  return button;
}
